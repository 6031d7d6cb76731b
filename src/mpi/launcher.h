/* The environment variables that mpirun or srun sets, readable before MPI is initialised. */
#pragma once

/* 1 where there is no launcher, or where this process is the child of another MPI program. */
int launcher_get_rank_count();

/* Whether the launcher lets MPI connect the ranks. A plain srun does not. */
bool launcher_connects_ranks();

/* 0 unless the launcher connects several ranks. */
int launcher_get_rank();

/* By default mpirun binds a rank to one core or socket. This restores mpirun's own affinity mask,
 * unless the binding is explicit. Call it before any thread is started. */
void launcher_undo_default_binding();
