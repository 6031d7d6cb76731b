/* Statements for the camera, up axis, background, floor and tone mapping. */
#pragma once

#include "import/text/parser.h"

bool parse_camera(Parser *p);
bool parse_turntable(Parser *p);
bool parse_filter(Parser *p);
bool parse_up(Parser *p);
bool parse_background(Parser *p);
bool parse_floor(Parser *p);
bool parse_exposure(Parser *p);
bool parse_curve(Parser *p);
