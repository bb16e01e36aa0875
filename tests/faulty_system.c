/* A Vulkan driver that is Mesa's software one, with the faults of a real computer.
 *
 *   FAULTY_TYPE    the VkPhysicalDeviceType to claim
 *   FAULTY_TEXELS  mipmapped or multisampled images with more samples than this find no memory
 *   FAULTY_BYTES   nor do vertex buffers with more bytes than this
 *   FAULTY_SUBMITS the device is lost once it has taken more submissions than this
 *   FAULTY_FOLDER  while it holds a file named `lost`, the device is. While it holds `display`, the
 *                  display takes no frame, and `display-waits` appears. Preloaded, this library
 *                  holds up fdatasync in the same way, by `disk`.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <vulkan/vulkan_core.h>

static const char *flag_path(const char *name, const char *suffix) {
    static _Thread_local char path[4096];
    snprintf(path, sizeof path, "%s/%s%s", getenv("FAULTY_FOLDER"), name, suffix);
    return path;
}

static int is_flagged(const char *name) {
    return access(flag_path(name, ""), F_OK) == 0;
}

/* Waits until the file that it found is no longer empty, whatever has its name by then. */
static void wait_for(const char *name) {
    int flag = open(flag_path(name, ""), O_RDONLY);
    if (flag < 0) return;
    close(creat(flag_path(name, "-waits"), 0600));
    char nothing;
    while (read(flag, &nothing, 1) == 0) usleep(2000);
    close(flag);
}

static int is_over(const char *limit, double amount) {
    return getenv(limit) && amount > atof(getenv(limit));
}

static _Atomic int submissions;

static int is_lost(void) {
    return is_flagged("lost") || is_over("FAULTY_SUBMITS", submissions);
}

int fdatasync(int file) {
    wait_for("disk");
    return fsync(file);
}

static PFN_vkGetDeviceProcAddr real_vkGetDeviceProcAddr;
static PFN_vkGetPhysicalDeviceProperties real_vkGetPhysicalDeviceProperties;
static PFN_vkCreateImage real_vkCreateImage;
static PFN_vkCreateBuffer real_vkCreateBuffer;
static PFN_vkQueueSubmit real_vkQueueSubmit;
static PFN_vkWaitSemaphores real_vkWaitSemaphores;
static PFN_vkGetSemaphoreCounterValue real_vkGetSemaphoreCounterValue;
static PFN_vkAcquireNextImageKHR real_vkAcquireNextImageKHR;

static void our_vkGetPhysicalDeviceProperties(VkPhysicalDevice gpu, VkPhysicalDeviceProperties *out) {
    real_vkGetPhysicalDeviceProperties(gpu, out);
    if (getenv("FAULTY_TYPE")) out->deviceType = atoi(getenv("FAULTY_TYPE"));
}

static VkResult our_vkCreateImage(VkDevice device, const VkImageCreateInfo *info,
                                  const VkAllocationCallbacks *allocator, VkImage *out) {
    double samples = (double)info->extent.width * info->extent.height * info->samples;
    int counts = info->mipLevels > 1 || info->samples > 1;
    if (counts && is_over("FAULTY_TEXELS", samples)) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    return real_vkCreateImage(device, info, allocator, out);
}

static VkResult our_vkCreateBuffer(VkDevice device, const VkBufferCreateInfo *info,
                                   const VkAllocationCallbacks *allocator, VkBuffer *out) {
    if (info->usage & VK_BUFFER_USAGE_VERTEX_BUFFER_BIT && is_over("FAULTY_BYTES", info->size))
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    return real_vkCreateBuffer(device, info, allocator, out);
}

static VkResult our_vkQueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *work, VkFence fence) {
    if (is_lost()) return VK_ERROR_DEVICE_LOST;
    submissions++;
    return real_vkQueueSubmit(queue, count, work, fence);
}

static VkResult our_vkWaitSemaphores(VkDevice device, const VkSemaphoreWaitInfo *info, uint64_t timeout) {
    return is_lost() ? VK_ERROR_DEVICE_LOST : real_vkWaitSemaphores(device, info, timeout);
}

static VkResult our_vkGetSemaphoreCounterValue(VkDevice device, VkSemaphore semaphore, uint64_t *out) {
    return is_lost() ? VK_ERROR_DEVICE_LOST : real_vkGetSemaphoreCounterValue(device, semaphore, out);
}

static VkResult our_vkAcquireNextImageKHR(VkDevice device, VkSwapchainKHR chain, uint64_t timeout,
                                          VkSemaphore semaphore, VkFence fence, uint32_t *out) {
    wait_for("display");
    return real_vkAcquireNextImageKHR(device, chain, timeout, semaphore, fence, out);
}

static PFN_vkVoidFunction our_vkGetDeviceProcAddr(VkDevice device, const char *name);

static PFN_vkVoidFunction wrapped(const char *name, PFN_vkVoidFunction real) {
#define WRAP(function)                              \
    if (real && strcmp(name, #function) == 0) {     \
        real_##function = (PFN_##function)real;     \
        return (PFN_vkVoidFunction)our_##function;  \
    }
    WRAP(vkGetDeviceProcAddr)
    WRAP(vkGetPhysicalDeviceProperties)
    WRAP(vkCreateImage)
    WRAP(vkCreateBuffer)
    WRAP(vkQueueSubmit)
    WRAP(vkWaitSemaphores)
    WRAP(vkGetSemaphoreCounterValue)
    WRAP(vkAcquireNextImageKHR)
    return real;
}

static PFN_vkVoidFunction our_vkGetDeviceProcAddr(VkDevice device, const char *name) {
    return wrapped(name, real_vkGetDeviceProcAddr(device, name));
}

static void *mesa(const char *name) {
    return dlsym(dlopen("libvulkan_lvp.so", RTLD_NOW), name);
}

VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version) {
    return ((VkResult (*)(uint32_t *))mesa(__func__))(version);
}

PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char *name) {
    return wrapped(name, ((PFN_vkGetInstanceProcAddr)mesa(__func__))(instance, name));
}

PFN_vkVoidFunction vk_icdGetPhysicalDeviceProcAddr(VkInstance instance, const char *name) {
    return wrapped(name, ((PFN_vkGetInstanceProcAddr)mesa(__func__))(instance, name));
}
