/* The options for stopping criteria and outputs. */
#pragma once

#include "sequence/sequence_options.h"

bool set_time(SequenceOptions *options, const char *value, Error *error);
bool set_noise(SequenceOptions *options, const char *value, Error *error);
bool set_crop(SequenceOptions *options, const char *value, Error *error);
bool set_aovs(SequenceOptions *options, const char *value, Error *error);
bool set_turntable(SequenceOptions *options, const char *value, Error *error);
bool set_frame_rate(SequenceOptions *options, const char *value, Error *error);
bool set_checkpoint(SequenceOptions *options, const char *value, Error *error);
bool set_checkpoint_interval(SequenceOptions *options, const char *value, Error *error);
