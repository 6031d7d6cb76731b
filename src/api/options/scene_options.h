/* The `apply` functions of the options that override scene settings. */
#pragma once

#include "sequence/sequence_options.h"

bool set_view(SequenceOptions *options, const char *value, Error *error);
bool set_up_axis(SequenceOptions *options, const char *value, Error *error);
bool set_environment(SequenceOptions *options, const char *value, Error *error);
bool set_background(SequenceOptions *options, const char *value, Error *error);
bool set_floor(SequenceOptions *options, const char *value, Error *error);
bool set_exposure(SequenceOptions *options, const char *value, Error *error);
bool set_curve(SequenceOptions *options, const char *value, Error *error);
