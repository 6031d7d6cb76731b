/* A material's table for the layer above its diffuse base: the transmittance of rough plastic's
 * coating, or the albedo of sheen. */
#pragma once

#include "core/flat_scene.h"

static constexpr int LAYER_ROWS = 8;
static constexpr int LAYER_COLUMNS = 32;

/* Rows are by the value of the roughness map, and only the last is filled if there is no map. */
typedef struct LayerTable {
    struct {
        float values[LAYER_COLUMNS]; /* by sqrt(cosine) */
        float internal_reflectance;  /* of plastic's coating, for diffuse light from the base */
    } rows[LAYER_ROWS];
} LayerTable;

/* Two adjacent rows or columns, and the weight `t` of the second. */
typedef struct LayerInterval {
    int32_t first;
    float t;
} LayerInterval;

TR_HOST_DEVICE LayerInterval layer_table_find_interval(float coordinate, int count)
{
    const float position = saturate_float(coordinate) * (float)(count - 1);
    const int32_t first = (int32_t)min_float(position, (float)(count - 2));
    const LayerInterval interval = {first, position - (float)first};
    return interval;
}

TR_HOST_DEVICE float layer_table_lookup(const LayerTable *table, float map_value, float cosine)
{
    const LayerInterval y = layer_table_find_interval(map_value, LAYER_ROWS),
                        x = layer_table_find_interval(sqrt_clamped(cosine), LAYER_COLUMNS);
    const float *low = table->rows[y.first].values + x.first,
                *high = table->rows[y.first + 1].values + x.first;
    return (1.0f - y.t) * mul_add(low[1] - low[0], x.t, low[0]) +
           y.t * mul_add(high[1] - high[0], x.t, high[0]);
}

TR_HOST_DEVICE float layer_table_get_internal_reflectance(const LayerTable *table, float map_value)
{
    const LayerInterval y = layer_table_find_interval(map_value, LAYER_ROWS);
    return (1.0f - y.t) * table->rows[y.first].internal_reflectance +
           y.t * table->rows[y.first + 1].internal_reflectance;
}

/* `ior` is the material's. */
void layer_table_fill(LayerTable *table, const MaterialParams *params, float ior);
