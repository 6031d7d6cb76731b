#include "import/text/material_statements.h"

#include "import/text/value_parsers.h"

bool parse_material(Parser *p)
{
    StringView token;
    if (!parse_new_name(p, &p->scene->material_names, "material", &token))
        return false;
    int kind = parse_keyword(p, MATERIAL_PARAMETERS.kinds, "a kind of material after its name");
    if (kind < 0)
        return false;
    MaterialDesc desc = material_desc_make((MaterialKind)kind);
    for (int i = 0; i < 2 && kind == MATERIAL_MIX; i++)
        if (!parse_defined_name(p, &p->scene->material_names, "the name of a material to mix",
                                &desc.params.extension.mix_materials[i]))
            return false;
    return parse_parameters(p, &desc.set, nullptr) &&
           scene_add_material_desc(p->scene, &desc, p->error) &&
           (symbol_table_insert(&p->scene->material_names, token, p->reader.line_number,
                                desc.index) ||
            error_set_out_of_memory(p->error));
}
