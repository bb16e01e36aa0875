# A dedicated server with its levels. Bake first, and build from the repository's root:
#
#   docker build -f deploy/Dockerfile -t hulken-server .
#
# For another project's levels, name them in deploy/server.toml, and add:
#
#   --build-context baked=PATH/TO/baked

FROM scratch AS baked
COPY baked/ /

FROM rust:1.95-slim-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --locked --release -p runtime --no-default-features --bin hulken-server

FROM debian:bookworm-slim
RUN useradd --uid 10001 --create-home hulken
COPY --from=build /source/target/release/hulken-server /usr/local/bin/
COPY --from=baked / /srv/baked/
COPY deploy/server.toml /srv/
USER 10001
EXPOSE 27960/udp 27960/tcp 9100/tcp
ENTRYPOINT ["hulken-server", "--config", "/srv/server.toml"]
