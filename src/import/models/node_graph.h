/* A model's node graph and the meshes that it references. */
#pragma once

#include "import/models/importer.h"

/* Fills `nodes`, parents first. */
bool node_graph_flatten(Importer *importer);

/* Call after the materials have been added to the scene. */
bool node_graph_add_meshes(Importer *importer);
