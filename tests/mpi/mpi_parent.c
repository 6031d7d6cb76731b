/* An MPI program whose rank 0 runs the shell command argv[1]. */
#include <mpi.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int rank = 0, status = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    pid_t child = 0;
    if (rank == 0 && (posix_spawnp(&child, "sh", nullptr, nullptr,
                                   (char *[]){"sh", "-c", argv[1], nullptr}, environ) != 0 ||
                      waitpid(child, &status, 0) != child))
        status = 1;
    MPI_Finalize();
    return status != 0;
}
