// A Vulkan driver for the tests. It stands in front of lavapipe, which has one queue, and offers a second,
// compute-only family. Both run on the real queue in submission order, so the validation layer sees two
// families and their rules, but nothing overlaps.
//
// TEST_DRIVER_REAL names lavapipe's library. TEST_DRIVER_QUIRK may hold any of these, with spaces between:
//   discrete         claim to be a discrete GPU
//   no-timestamps    give the compute family no timestamps
//   no-clock         give neither family timestamps
//   no-sync2         lack synchronization2
//   lose-device      lose the device at the ninth submission
//   one-instance     refuse to create a second instance in a process, as a driver does that cannot be loaded again
//   least-limits     offer only the limits that the renderer needs, and no more timestamps in a pool than Metal does
//   few-samplers     offer one sampler less than that
//   refuse-cache     refuse a pipeline cache that has initial data
//   no-device-clock  have calibrated timestamps without the device's time domain
//   no-present       claim to be a discrete GPU that cannot present
//   no-events        have the portability subset, with all of its features but events
//   idle             compile and run nothing, for tests of what the layer and the audit see, which is all above the driver

#define VK_ENABLE_BETA_EXTENSIONS

#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vk_icd.h>

enum { GRAPHICS_FAMILY, COMPUTE_FAMILY, FAMILIES, SUBMISSIONS_BEFORE_LOSS = 8, METAL_MAX_TIMESTAMPS = 4096 };

// The loader keeps its dispatch table in the first word of every dispatchable object.
typedef struct {
    VK_LOADER_DATA loader;
    VkQueue real;
} Queue;

static void *lavapipe;

#define INTERCEPTED(X)                                \
    X(CreateInstance)                                 \
    X(GetDeviceProcAddr)                              \
    X(EnumerateDeviceExtensionProperties)             \
    X(GetPhysicalDeviceProperties)                    \
    X(GetPhysicalDeviceProperties2)                   \
    X(GetPhysicalDeviceFeatures2)                     \
    X(GetPhysicalDeviceQueueFamilyProperties)         \
    X(GetPhysicalDeviceQueueFamilyProperties2)        \
    X(GetPhysicalDeviceSurfaceSupportKHR)             \
    X(GetPhysicalDeviceCalibrateableTimeDomainsEXT)   \
    X(CreateDevice)                                   \
    X(GetDeviceQueue)                                 \
    X(CreateCommandPool)                              \
    X(CreatePipelineCache)                            \
    X(CreateComputePipelines)                         \
    X(CreateGraphicsPipelines)                        \
    X(DestroyPipeline)                                \
    X(SetDebugUtilsObjectNameEXT)                     \
    X(CreateQueryPool)                                \
    X(QueueSubmit2)                                   \
    X(QueueWaitIdle)                                  \
    X(QueuePresentKHR)

#define MEMBER(name) PFN_vk##name name;
static struct { INTERCEPTED(MEMBER) } real;

static PFN_vkVoidFunction intercept(const char *name, PFN_vkVoidFunction function);

static bool has_quirk(const char *name) {
    const char *quirks = getenv("TEST_DRIVER_QUIRK");
    return quirks && strstr(quirks, name);
}

// The loader may unload this library between two instances, so the first is remembered in the environment.
static VkResult CreateInstance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
                               VkInstance *instance) {
    if (has_quirk("one-instance")) {
        if (getenv("TEST_DRIVER_HAD_INSTANCE")) return VK_ERROR_INCOMPATIBLE_DRIVER;
        setenv("TEST_DRIVER_HAD_INSTANCE", "1", 1);
    }
    return real.CreateInstance(info, allocator, instance);
}

static PFN_vkVoidFunction GetDeviceProcAddr(VkDevice device, const char *name) {
    return intercept(name, real.GetDeviceProcAddr(device, name));
}

// The portability subset takes the place of an extension that the program does not use.
static VkResult EnumerateDeviceExtensionProperties(VkPhysicalDevice device, const char *layer, uint32_t *count,
                                                   VkExtensionProperties *extensions) {
    VkResult result = real.EnumerateDeviceExtensionProperties(device, layer, count, extensions);
    for (uint32_t index = 0; extensions && has_quirk("no-events") && index < *count; index++) {
        char *name = extensions[index].extensionName;
        if (strcmp(name, VK_KHR_16BIT_STORAGE_EXTENSION_NAME) == 0) strcpy(name, VK_KHR_PORTABILITY_SUBSET_EXTENSION_NAME);
    }
    return result;
}

static void GetPhysicalDeviceProperties(VkPhysicalDevice device, VkPhysicalDeviceProperties *properties) {
    real.GetPhysicalDeviceProperties(device, properties);
    if (has_quirk("discrete") || has_quirk("no-present")) properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    VkPhysicalDeviceLimits *limits = &properties->limits;
    if (has_quirk("few-samplers")) limits->maxPerStageDescriptorSamplers = 15;
    if (has_quirk("least-limits")) {
        limits->maxPerStageDescriptorSamplers = 16;
        limits->maxPerStageDescriptorSampledImages = 32;
        limits->maxPerStageDescriptorUniformBuffers = 12;
        limits->maxPerStageDescriptorStorageBuffers = 8;
        limits->maxPerStageDescriptorStorageImages = 4;
        limits->maxBoundDescriptorSets = 4;
        limits->maxUniformBufferRange = 16384;
    }
}

static void GetPhysicalDeviceProperties2(VkPhysicalDevice device, VkPhysicalDeviceProperties2 *properties) {
    real.GetPhysicalDeviceProperties2(device, properties);
    for (VkBaseOutStructure *link = properties->pNext; link; link = link->pNext) {
        if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PORTABILITY_SUBSET_PROPERTIES_KHR) {
            ((VkPhysicalDevicePortabilitySubsetPropertiesKHR *)link)->minVertexInputBindingStrideAlignment = 4;
        }
    }
}

static VkResult GetPhysicalDeviceSurfaceSupportKHR(VkPhysicalDevice device, uint32_t family_index,
                                                   VkSurfaceKHR surface, VkBool32 *is_supported) {
    VkResult result = real.GetPhysicalDeviceSurfaceSupportKHR(device, family_index, surface, is_supported);
    if (has_quirk("no-present")) *is_supported = VK_FALSE;
    return result;
}

static VkResult GetPhysicalDeviceCalibrateableTimeDomainsEXT(VkPhysicalDevice device, uint32_t *count,
                                                             VkTimeDomainEXT *domains) {
    if (!has_quirk("no-device-clock")) return real.GetPhysicalDeviceCalibrateableTimeDomainsEXT(device, count, domains);
    *count = 1;
    if (domains) domains[0] = VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT;
    return VK_SUCCESS;
}

static void GetPhysicalDeviceFeatures2(VkPhysicalDevice device, VkPhysicalDeviceFeatures2 *features) {
    real.GetPhysicalDeviceFeatures2(device, features);
    for (VkBaseOutStructure *link = features->pNext; link; link = link->pNext) {
        if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES && has_quirk("no-sync2")) {
            ((VkPhysicalDeviceVulkan13Features *)link)->synchronization2 = VK_FALSE;
        }
        if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PORTABILITY_SUBSET_FEATURES_KHR) {
            VkPhysicalDevicePortabilitySubsetFeaturesKHR *subset = (void *)link;
            VkBool32 *features = &subset->constantAlphaColorBlendFactors;
            while (features <= &subset->vertexAttributeAccessBeyondStride) *features++ = VK_TRUE;
            subset->events = VK_FALSE;
        }
    }
}

static VkQueueFamilyProperties family(VkPhysicalDevice device, uint32_t index) {
    VkQueueFamilyProperties properties;
    real.GetPhysicalDeviceQueueFamilyProperties(device, &(uint32_t){1}, &properties);
    if (index == COMPUTE_FAMILY) {
        properties.queueFlags &= ~(VkQueueFlags)VK_QUEUE_GRAPHICS_BIT;
        if (has_quirk("no-timestamps")) properties.timestampValidBits = 0;
    }
    if (has_quirk("no-clock")) properties.timestampValidBits = 0;
    return properties;
}

static void GetPhysicalDeviceQueueFamilyProperties(VkPhysicalDevice device, uint32_t *count,
                                                   VkQueueFamilyProperties *families) {
    if (!families || *count > FAMILIES) *count = FAMILIES;
    for (uint32_t index = 0; families && index < *count; index++) families[index] = family(device, index);
}

static void GetPhysicalDeviceQueueFamilyProperties2(VkPhysicalDevice device, uint32_t *count,
                                                    VkQueueFamilyProperties2 *families) {
    if (!families || *count > FAMILIES) *count = FAMILIES;
    for (uint32_t index = 0; families && index < *count; index++) {
        families[index].queueFamilyProperties = family(device, index);
    }
}

// The program asks for its graphics queue first.
static VkResult CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                             const VkAllocationCallbacks *allocator, VkDevice *device) {
    VkDeviceCreateInfo one_queue = *info;
    one_queue.queueCreateInfoCount = 1;
    const char *extensions[info->enabledExtensionCount + 1];
    one_queue.ppEnabledExtensionNames = extensions;
    one_queue.enabledExtensionCount = 0;
    for (uint32_t index = 0; index < info->enabledExtensionCount; index++) {
        const char *name = info->ppEnabledExtensionNames[index];
        if (strcmp(name, VK_KHR_PORTABILITY_SUBSET_EXTENSION_NAME) != 0) extensions[one_queue.enabledExtensionCount++] = name;
    }
    return real.CreateDevice(physical, &one_queue, allocator, device);
}

// The program asks once for each queue. The handle is never freed, since a test's process is short-lived.
static void GetDeviceQueue(VkDevice device, uint32_t family_index, uint32_t index, VkQueue *queue) {
    (void)family_index;
    Queue *stand_in = calloc(1, sizeof *stand_in);
    set_loader_magic_value(stand_in);
    real.GetDeviceQueue(device, GRAPHICS_FAMILY, index, &stand_in->real);
    *queue = (VkQueue)stand_in;
}

static VkResult CreateCommandPool(VkDevice device, const VkCommandPoolCreateInfo *info,
                                  const VkAllocationCallbacks *allocator, VkCommandPool *pool) {
    VkCommandPoolCreateInfo on_the_real_family = *info;
    on_the_real_family.queueFamilyIndex = GRAPHICS_FAMILY;
    return real.CreateCommandPool(device, &on_the_real_family, allocator, pool);
}

static VkResult CreatePipelineCache(VkDevice device, const VkPipelineCacheCreateInfo *info,
                                    const VkAllocationCallbacks *allocator, VkPipelineCache *cache) {
    if (has_quirk("refuse-cache") && info->initialDataSize > 0) return VK_ERROR_INITIALIZATION_FAILED;
    return real.CreatePipelineCache(device, info, allocator, cache);
}

// An idle driver's pipelines are mere numbers. Recording only stores them, and no command buffer is ever run.
static VkResult number_pipelines(uint32_t count, VkPipeline *pipelines) {
    static _Atomic uintptr_t last;
    for (uint32_t index = 0; index < count; index++) pipelines[index] = (VkPipeline)++last;
    return VK_SUCCESS;
}

static VkResult CreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                       const VkComputePipelineCreateInfo *infos, const VkAllocationCallbacks *allocator,
                                       VkPipeline *pipelines) {
    if (has_quirk("idle")) return number_pipelines(count, pipelines);
    return real.CreateComputePipelines(device, cache, count, infos, allocator, pipelines);
}

static VkResult CreateGraphicsPipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                        const VkGraphicsPipelineCreateInfo *infos,
                                        const VkAllocationCallbacks *allocator, VkPipeline *pipelines) {
    if (has_quirk("idle")) return number_pipelines(count, pipelines);
    return real.CreateGraphicsPipelines(device, cache, count, infos, allocator, pipelines);
}

static void DestroyPipeline(VkDevice device, VkPipeline pipeline, const VkAllocationCallbacks *allocator) {
    if (!has_quirk("idle")) real.DestroyPipeline(device, pipeline, allocator);
}

static VkResult SetDebugUtilsObjectNameEXT(VkDevice device, const VkDebugUtilsObjectNameInfoEXT *info) {
    if (has_quirk("idle") && info->objectType == VK_OBJECT_TYPE_PIPELINE) return VK_SUCCESS;
    return real.SetDebugUtilsObjectNameEXT(device, info);
}

static VkResult CreateQueryPool(VkDevice device, const VkQueryPoolCreateInfo *info,
                                const VkAllocationCallbacks *allocator, VkQueryPool *pool) {
    bool is_too_large = info->queryType == VK_QUERY_TYPE_TIMESTAMP && info->queryCount > METAL_MAX_TIMESTAMPS;
    if (has_quirk("least-limits") && is_too_large) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    return real.CreateQueryPool(device, info, allocator, pool);
}

static VkResult QueueSubmit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *batches, VkFence fence) {
    static int submissions;
    if (has_quirk("lose-device") && ++submissions > SUBMISSIONS_BEFORE_LOSS) return VK_ERROR_DEVICE_LOST;
    // The program submits one batch at a time. Without its commands, that still signals its semaphores and its fence.
    if (has_quirk("idle") && count == 1) {
        VkSubmitInfo2 empty = batches[0];
        empty.commandBufferInfoCount = 0;
        return real.QueueSubmit2(((Queue *)queue)->real, 1, &empty, fence);
    }
    return real.QueueSubmit2(((Queue *)queue)->real, count, batches, fence);
}

static VkResult QueueWaitIdle(VkQueue queue) { return real.QueueWaitIdle(((Queue *)queue)->real); }

static VkResult QueuePresentKHR(VkQueue queue, const VkPresentInfoKHR *info) {
    return real.QueuePresentKHR(((Queue *)queue)->real, info);
}

static PFN_vkVoidFunction intercept(const char *name, PFN_vkVoidFunction function) {
#define SWAP(command)                                 \
    if (function && strcmp(name, "vk" #command) == 0) { \
        real.command = (PFN_vk##command)function;     \
        return (PFN_vkVoidFunction)command;           \
    }
    INTERCEPTED(SWAP)
    return function;
}

VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version) {
    lavapipe = dlopen(getenv("TEST_DRIVER_REAL"), RTLD_NOW);
    if (!lavapipe) return VK_ERROR_INCOMPATIBLE_DRIVER;
    PFN_vkNegotiateLoaderICDInterfaceVersion negotiate = dlsym(lavapipe, __func__);
    return negotiate(version);
}

PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char *name) {
    PFN_vkGetInstanceProcAddr look_up = dlsym(lavapipe, __func__);
    return intercept(name, look_up(instance, name));
}

PFN_vkVoidFunction vk_icdGetPhysicalDeviceProcAddr(VkInstance instance, const char *name) {
    PFN_vkGetInstanceProcAddr look_up = dlsym(lavapipe, __func__);
    return intercept(name, look_up(instance, name));
}
