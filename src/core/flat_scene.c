#include "core/flat_scene.h"

#include <stdlib.h>

uint32_t flat_scene_get_object_id(const FlatScene *scene, uint32_t shape)
{
    const ObjectIdRange *range = scene->object_ranges;
    for (uint32_t remaining = scene->object_range_count; remaining > 1; remaining -= remaining / 2)
        range += range[remaining / 2].first_shape <= shape ? remaining / 2 : 0;
    return scene->object_range_count > 0 ? range->object_id : 0;
}

void flat_scene_free(FlatScene *scene)
{
#define FREE_ARRAY(array, count, group) free(scene->array);
    FLAT_SCENE_ARRAYS(FREE_ARRAY)
    free(scene->point_lights);
    free(scene->prototypes);
    free(scene->keyframes);
    free(scene->object_ranges);
    *scene = (FlatScene){};
}
