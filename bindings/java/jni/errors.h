/* Turns the library's error into a Java exception. */
#pragma once

#include <jni.h>
#include <ndops.h>

#define UNUSED __attribute__((unused))

void throw_last_error(JNIEnv *env);

static inline void throw_if_failed(JNIEnv *env) {
    if (lastErrorCode() != 0) throw_last_error(env);
}
