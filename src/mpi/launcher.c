#include "mpi/launcher.h"

#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Not SLURM_NTASKS, which a batch script's own commands see too. */
static const char *const RANK_COUNT_VARIABLES[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE",
                                                   "SLURM_STEP_NUM_TASKS", nullptr};
static const char *const RANK_VARIABLES[] = {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK",
                                             nullptr};
static const char *const EXPLICIT_BINDING_VARIABLES[] = {"OMPI_MCA_hwloc_base_binding_policy",
                                                         "OMPI_MCA_rmaps_base_mapping_policy",
                                                         "OMPI_MCA_hwloc_base_cpu_set",
                                                         "OMPI_MCA_hwloc_base_cpu_list",
                                                         "OMPI_MCA_orte_rankfile",
                                                         nullptr};

/* The first of `names` that is set, or nullptr. */
static const char *find_variable(const char *const *names)
{
    while (*names && !getenv(*names))
        names++;
    return *names;
}

static int get_env_int(const char *name, int fallback)
{
    const char *text = name ? getenv(name) : nullptr;
    return text ? (int)strtol(text, nullptr, 10) : fallback;
}

/* The number that follows the first `key` in /proc/PID/NAME (0 if none does), or -1 if the file
 * does not contain `key`. `separator` ends the file's records. */
static long search_process_file(long pid, const char *name, char separator, const char *key)
{
    char path[64], *record = nullptr;
    snprintf(path, sizeof path, "/proc/%ld/%s", pid, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return -1;
    const char *match = nullptr;
    for (size_t capacity = 0; !match && getdelim(&record, &capacity, separator, file) > 0;)
        match = strstr(record, key);
    const long number = match ? labs(strtol(match + strlen(key), nullptr, 10)) : -1;
    free(record);
    fclose(file);
    return number;
}

/* A rank can initialise MPI only once. The ancestors that share `variable` belong to this rank, so
 * if one of them has loaded MPI, it is the rank and this process is not. */
static bool is_child_of_mpi_program(const char *variable)
{
    for (long pid = getppid(); pid > 0 && search_process_file(pid, "environ", '\0', variable) >= 0;
         pid = search_process_file(pid, "status", '\n', "PPid:"))
        if (search_process_file(pid, "maps", '\n', "/libmpi") >= 0)
            return true;
    return false;
}

int launcher_get_rank_count()
{
    const char *variable = find_variable(RANK_COUNT_VARIABLES);
    const int rank_count = get_env_int(variable, 1);
    return rank_count > 1 && !is_child_of_mpi_program(variable) ? rank_count : 1;
}

bool launcher_connects_ranks()
{
    return find_variable(RANK_VARIABLES);
}

int launcher_get_rank()
{
    return launcher_get_rank_count() > 1 ? get_env_int(find_variable(RANK_VARIABLES), 0) : 0;
}

void launcher_undo_default_binding()
{
    /* A wrapper, such as taskset, numactl or a script, may have set the mask on purpose. */
    const char *command = getenv("OMPI_COMMAND");
    const bool is_wrapped =
        command && strcmp(basename(command), program_invocation_short_name) != 0;
    cpu_set_t allowed;
    /* Open MPI 5 and later launch through PRRTE, which does not tell whether a binding is
     * explicit. */
    if ((getenv("OMPI_MCA_orte_bound_at_launch") || getenv("PRTE_LAUNCHED")) && !is_wrapped &&
        !find_variable(EXPLICIT_BINDING_VARIABLES) &&
        sched_getaffinity(getppid(), sizeof allowed, &allowed) == 0)
        sched_setaffinity(0, sizeof allowed, &allowed);
}
