# Writes tracer.1 from PROGRAM's own help, so that the two cannot differ.
execute_process(COMMAND ${PROGRAM} --help OUTPUT_VARIABLE page COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE "-" "\\-" page "${page}")
string(REGEX REPLACE "^Usage: tracer ([^\n]*)\n\n" ".SH SYNOPSIS\n.B tracer\n\\1\n.SH DESCRIPTION\n" page "${page}")
string(REPLACE "\n\nCommands:" "\n.SH COMMANDS" page "${page}")
string(REPLACE "\n\nOptions:" "\n.SH OPTIONS" page "${page}")
string(REPLACE "\n\nCtrl" "\n.SH NOTES\nCtrl" page "${page}")
string(REGEX REPLACE "\n  ([^ \n]+( [^ \n]+)*)  +" "\n.TP\n.B \\1\n" page "${page}")
file(WRITE tracer.1 ".TH TRACER 1 \"\" \"tracer ${VERSION}\"
.SH NAME
tracer \\- path tracer for every core and GPU
${page}.SH SEE ALSO
The manual is in share/doc/tracer, and example scenes are in share/tracer/scenes.
")
