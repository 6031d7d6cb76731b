/* Trajectories whose last frame is truncated. */
#include "particle_fixture.h"

#include <string.h>

#define XYZ_FRAME "2\ncomment\nC 0.0000 0.0000 0.0000\nC 1.0000 2.0000 3.0000\n"
#define LAMMPS_FRAME LAMMPS_HEADER(2, CUBIC_BOX_10, "x y z") "0 0 0\n1 2 3.25\n"
#define PDB_ATOM "ATOM      1  N   VAL A   1       6.204  16.869   4.854  1.00  0.00           N\n"
#define PDB_CELL "CRYST1   30.000   30.000   30.000  90.00  90.00  90.00 P 1           1\n"

static const struct {
    const char *name, *frame;
    size_t optional_length; /* of a suffix without which the frame is still complete */
} formats[] = {{"a.xyz", XYZ_FRAME, 1},
               {"a.dump", LAMMPS_FRAME, 0},
               {"a.pdb", "MODEL 1\n" PDB_ATOM PDB_ATOM "ENDMDL\n", 4},
               {"b.pdb", PDB_CELL PDB_ATOM PDB_ATOM "END\n", 1}};

static size_t count_lines(const char *text)
{
    size_t count = 0;
    for (const char *c = text; *c; c++)
        count += *c == '\n' || !c[1];
    return count;
}

static void trajectory_truncated_at_any_byte_ends_at_last_complete_frame(void **)
{
    for (size_t i = 0; i < TR_COUNT_OF(formats); i++) {
        const char *frame = formats[i].frame;
        for (size_t length = 1; length <= strlen(frame); length++) {
            const char *text = format_text("%s%s%.*s", frame, frame, (int)length, frame);
            const char *path = write_temp_text(formats[i].name, text);
            const bool is_complete = length + formats[i].optional_length >= strlen(frame);
            const LoadResult result = load_file(path);
            if (result.info.frame_count != (is_complete ? 3 : 2))
                fail_test("wrong frame count for:\n%s", text);
            if (is_complete) {
                assert_null(result.source->warnings);
                continue;
            }
            const char *expected =
                format_text("%s:%zu: the last frame is truncated", path, count_lines(text));
            assert_contains(result.source->warnings, expected);
            const FlatScene *scene = load_particle_frame(path, "", 0);
            assert_null(get_source(scene)->warnings);
            assert_contains(get_source(seek_particle_frame(scene, 1))->warnings, expected);
        }
    }
}

static void trajectory_without_complete_frame_is_rejected(void **)
{
    assert_contains(get_particle_error("a.xyz", "2\n\nC 1.0 2.0 3.0\n", ""), "truncated");
    assert_contains(get_particle_error("a.dump", "ITEM: TIMESTEP\n0\n", ""), "truncated");
    assert_contains(get_particle_error("a.pdb", "MODEL 1\n" PDB_ATOM, ""), "truncated");
}

static void xyz_without_final_newline_keeps_last_frame(void **)
{
    const char *path = write_temp_text("a.xyz", XYZ_FRAME "2\n\nC 0 0 0.125\nC 1 2.5 3");
    assert_int_equal(load_file(path).info.frame_count, 2);
}

static void trajectory_with_invalid_middle_frame_is_rejected(void **)
{
    const char *path = write_temp_text("a.xyz", XYZ_FRAME "1\nProperties=x:R:1\n1\n" XYZ_FRAME);
    assert_contains(get_file_error(path), "a.xyz:6: expected pos:R:3");
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(trajectory_truncated_at_any_byte_ends_at_last_complete_frame),
        cmocka_unit_test(trajectory_without_complete_frame_is_rejected),
        cmocka_unit_test(xyz_without_final_newline_keeps_last_frame),
        cmocka_unit_test(trajectory_with_invalid_middle_frame_is_rejected),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
