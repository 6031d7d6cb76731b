#include "sequence/output_path.h"

#include "image/image.h"
#include "util/hash.h"
#include "util/path.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Which existing files an output may replace. */
typedef struct ReplacePolicy {
    const SourceSet *sources;
    const InputHash *required_hash; /* or nullptr */
} ReplacePolicy;

InputHash compute_input_hash(const char *input_path)
{
    InputHash hash = {};
    char real_path[PATH_MAX];
    if (realpath(input_path, real_path))
        snprintf(hash.text, sizeof hash.text, "%08x", hash_bytes(0, real_path, strlen(real_path)));
    return hash;
}

/* png_encode writes the metadata as iTXt chunks directly after the header. */
static bool has_input_hash(const char *path, const InputHash *hash)
{
    static const char prefix[] = "iTXt" INPUT_HASH_KEY "\0\0\0\0";
    char chunk[sizeof prefix + sizeof hash->text - 1], header[IMAGE_METADATA_BYTES];
    memcpy(mempcpy(chunk, prefix, sizeof prefix), hash->text, sizeof hash->text - 1);
    FILE *stream = fopen(path, "re");
    if (!stream)
        return false;
    const size_t size = fread(header, 1, sizeof header, stream);
    fclose(stream);
    return hash->text[0] && memmem(header, size, chunk, sizeof chunk);
}

static bool is_protected(const char *path, ReplacePolicy policy)
{
    struct stat status;
    if (source_set_has_file(policy.sources, path))
        return true;
    return policy.required_hash && lstat(path, &status) == 0 &&
           !(stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, W_OK) == 0 &&
             has_input_hash(path, policy.required_hash));
}

/* Lists the directory, because a trajectory's frame count is unknown until its last frame is read.
 * On success `path` is the protected file. */
static bool find_protected_frame(const char *pattern, FrameNumberField number_field,
                                 uint32_t first_frame, ReplacePolicy policy, char path[PATH_MAX])
{
    const size_t directory_length = (size_t)(path_get_basename(pattern) - pattern);
    const size_t prefix_length = number_field.start - directory_length;
    snprintf(path, PATH_MAX, "%.*s.", (int)directory_length, pattern);
    DIR *directory = opendir(path);
    if (!directory)
        return false;
    const size_t suffix_length = strlen(pattern + number_field.start + number_field.length);
    bool is_found = false;
    for (const struct dirent *entry; !is_found && (entry = readdir(directory));) {
        const size_t length = strlen(entry->d_name);
        if (length <= prefix_length + suffix_length)
            continue;
        char digits[NAME_MAX + 1];
        snprintf(digits, sizeof digits, "%.*s", (int)(length - prefix_length - suffix_length),
                 entry->d_name + prefix_length);
        const uint32_t frame = (uint32_t)strtoul(digits, nullptr, 10);
        is_found =
            frame >= first_frame && frame_pattern_format(pattern, number_field, frame, path) &&
            strcmp(path + directory_length, entry->d_name) == 0 && is_protected(path, policy);
    }
    closedir(directory);
    return is_found;
}

/* Formats STEM, `tag`, "-INDEX" for an index above 1, and `suffix`. */
static bool format_candidate(char candidate[PATH_MAX], const char *path, const char *tag,
                             unsigned index, const char *suffix, Error *error)
{
    char index_text[16] = "";
    if (index > 1)
        snprintf(index_text, sizeof index_text, "-%u", index);
    return snprintf(candidate, PATH_MAX, "%.*s%s%s%s", (int)(path_get_extension(path) - path), path,
                    tag, index_text, suffix) < PATH_MAX ||
           error_set(error, "the output path derived from %s is too long", path);
}

bool select_default_output(DefaultOutput *output, const char *input_path, bool is_numbered,
                           const SourceSet *sources, Error *error)
{
    const InputHash hash = compute_input_hash(input_path);
    const ReplacePolicy policy = {sources, &hash};
    const char *suffix = is_numbered ? "-%04d.png" : ".png";
    *output = (DefaultOutput){};
    for (unsigned index = 1;; index++) {
        if (!format_candidate(output->pattern, path_get_basename(input_path), "", index, suffix,
                              error))
            return false;
        output->number_field = frame_pattern_find_field(suffix);
        output->number_field.start += strlen(output->pattern) - strlen(suffix);
        char frame_path[PATH_MAX];
        if (is_numbered ? !find_protected_frame(output->pattern, output->number_field, 0, policy,
                                                frame_path)
                        : !is_protected(output->pattern, policy))
            return true;
        if (index == 1)
            memcpy(output->conflicting_path, is_numbered ? frame_path : output->pattern, PATH_MAX);
    }
}

bool check_numbered_output(const char *pattern, FrameNumberField number_field, uint32_t first_frame,
                           const SourceSet *sources, Error *error)
{
    char path[PATH_MAX];
    return !find_protected_frame(pattern, number_field, first_frame,
                                 (ReplacePolicy){.sources = sources}, path) ||
           source_set_check_output(sources, path, error);
}

bool select_partial_path(char partial_path[PATH_MAX], const char *path, const SourceSet *sources,
                         const InputHash *required_hash, Error *error)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        snprintf(partial_path, PATH_MAX, "%s", path);
        return true;
    }
    for (unsigned index = 1;; index++) {
        if (!format_candidate(partial_path, path, ".partial", index, path_get_extension(path),
                              error))
            return false;
        if (lstat(partial_path, &status) != 0 ||
            (S_ISREG(status.st_mode) && access(partial_path, W_OK) == 0 &&
             !is_protected(partial_path, (ReplacePolicy){sources, required_hash})))
            return true;
    }
}
