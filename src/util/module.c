#include "util/module.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Relative to a build's binaries, to the installed library and to the installed program. */
static const char *const MODULE_DIRECTORIES[] = {".", "tracer", TRACER_MODULES_FROM_PROGRAM};

/* The program or shared library that holds this code. */
static bool find_binary_path(char path[PATH_MAX])
{
    Dl_info info;
    struct link_map *binary = nullptr;
    return dladdr1((const void *)MODULE_DIRECTORIES, &info, (void **)&binary, RTLD_DL_LINKMAP) &&
           realpath(*binary->l_name ? binary->l_name : "/proc/self/exe", path);
}

const void *module_load(const char *name, Error *error)
{
    char binary_path[PATH_MAX], path[2 * PATH_MAX];
    if (!find_binary_path(binary_path)) {
        error_set(error, "cannot locate tracer-%s.so: %m", name);
        return nullptr;
    }
    const char *directory = dirname(binary_path);
    for (size_t i = 0; i < sizeof MODULE_DIRECTORIES / sizeof *MODULE_DIRECTORIES; i++) {
        snprintf(path, sizeof path, "%s/%s/tracer-%s.so", directory, MODULE_DIRECTORIES[i], name);
        if (access(path, F_OK) != 0)
            continue;
        /* Global, because MPI's own plugins may take their symbols from libmpi. */
        void *handle = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
        const void *functions = handle ? dlsym(handle, "tracer_module") : nullptr;
        if (!functions)
            error_set(error, "cannot load tracer-%s.so: %s", name, dlerror());
        return functions;
    }
    error_set(error, "tracer-%s.so is missing from %s", name, directory);
    return nullptr;
}
