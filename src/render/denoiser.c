#include "render/denoiser.h"

#include <OpenImageDenoise/oidn.h>
#include <pthread.h>
#include <stdlib.h>

struct Denoiser {
    pthread_mutex_t lock;
    OIDNDevice device;
    OIDNFilter filter; /* cached: it retains its network while the image size is unchanged */
};

static bool check_oidn_error(OIDNDevice device, Error *error)
{
    const char *message = nullptr;
    return oidnGetDeviceError(device, &message) == OIDN_ERROR_NONE ||
           error_set(error, "the denoiser failed: %s", message);
}

Denoiser *denoiser_open(int thread_count, Error *error)
{
    Denoiser *denoiser = calloc(1, sizeof *denoiser);
    if (!denoiser) {
        error_set_out_of_memory(error);
        return nullptr;
    }
    pthread_mutex_init(&denoiser->lock, nullptr);
    denoiser->device = oidnNewDevice(OIDN_DEVICE_TYPE_CPU);
    if (denoiser->device) {
        oidnSetDeviceInt(denoiser->device, "numThreads", thread_count);
        oidnSetDeviceBool(denoiser->device, "setAffinity", false);
        oidnCommitDevice(denoiser->device);
        denoiser->filter = oidnNewFilter(denoiser->device, "RT");
    }
    if (check_oidn_error(denoiser->device, error))
        return denoiser;
    denoiser_close(denoiser);
    return nullptr;
}

void denoiser_close(Denoiser *denoiser)
{
    if (!denoiser)
        return;
    if (denoiser->filter)
        oidnReleaseFilter(denoiser->filter);
    if (denoiser->device)
        oidnReleaseDevice(denoiser->device);
    pthread_mutex_destroy(&denoiser->lock);
    free(denoiser);
}

static bool should_continue(void *cancelled, [[maybe_unused]] double progress)
{
    return !*(atomic_bool *)cancelled;
}

bool denoiser_run(Denoiser *denoiser, DenoiserInput input, const atomic_bool *cancelled,
                  Error *error)
{
    const struct {
        const char *name;
        const float *values;
    } images[] = {{"color", input.color},
                  {"albedo", input.albedo},
                  {"normal", input.normal},
                  {"output", input.color}};
    pthread_mutex_lock(&denoiser->lock);
    for (size_t i = 0; i < sizeof images / sizeof *images; i++)
        oidnSetSharedFilterImage(denoiser->filter, images[i].name, (void *)images[i].values,
                                 OIDN_FORMAT_FLOAT3, input.width, input.height, 0, 0, 0);
    oidnSetFilterBool(denoiser->filter, "hdr", true);
    oidnSetFilterProgressMonitorFunction(denoiser->filter, should_continue, (void *)cancelled);
    oidnCommitFilter(denoiser->filter);
    oidnExecuteFilter(denoiser->filter);
    bool ok = check_oidn_error(denoiser->device, error);
    pthread_mutex_unlock(&denoiser->lock);
    return ok;
}
