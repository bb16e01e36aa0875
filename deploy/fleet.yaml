# Two servers that stand ready. They share one key, since a node's port leads now to one and now to
# another, and players would be warned each time:
#
#   kubectl create secret generic hulken --from-literal=server.key=$(openssl rand -hex 32)
#   kubectl apply -f deploy/fleet.yaml
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: hulken
spec:
  replicas: 2
  template:
    spec:
      ports:
        # The game is on UDP, and its levels come over TCP at the same port.
        - name: game
          portPolicy: Dynamic
          containerPort: 27960
          protocol: TCPUDP
      health:
        initialDelaySeconds: 10
        periodSeconds: 5
        failureThreshold: 3
      template:
        metadata:
          annotations:
            prometheus.io/scrape: "true"
            prometheus.io/port: "9100"
        spec:
          containers:
            - name: hulken-server
              # Where you have pushed the image of deploy/Dockerfile.
              image: hulken-server
              args: ["--key", "/secrets/server.key"]
              resources:
                requests:
                  cpu: 250m
                  memory: 128Mi
                limits:
                  memory: 512Mi
              securityContext:
                runAsNonRoot: true
                allowPrivilegeEscalation: false
              volumeMounts:
                - name: secrets
                  mountPath: /secrets
                  readOnly: true
          volumes:
            - name: secrets
              secret:
                secretName: hulken
