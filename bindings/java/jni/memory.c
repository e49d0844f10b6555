/* The native methods of org.ndops.Memory. */
#include <string.h>

#include "errors.h"

#define METHOD(returns, name, ...)                                                          \
    JNIEXPORT returns JNICALL Java_org_ndops_Memory_##name(UNUSED JNIEnv *env, UNUSED jclass type, \
                                                           __VA_ARGS__)

static JavaVM *machine;

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *loader, UNUSED void *reserved) {
    machine = loader;
    return JNI_VERSION_1_8;
}

METHOD(jlong, start, jobject buffer) {
    return (jlong)(*env)->GetDirectBufferAddress(env, buffer);
}

METHOD(jobject, directBuffer, jlong address, jint bytes) {
    return (*env)->NewDirectByteBuffer(env, (void *)address, bytes);
}

METHOD(jlong, stringLength, jlong address) {
    return (jlong)strlen((const char *)address);
}

METHOD(void, copyFromArray, jarray array, jlong address, jlong bytes) {
    void *elements = bytes > 0 ? (*env)->GetPrimitiveArrayCritical(env, array, NULL) : NULL;
    if (!elements) return;
    memcpy((void *)address, elements, (size_t)bytes);
    (*env)->ReleasePrimitiveArrayCritical(env, array, elements, JNI_ABORT);
}

METHOD(void, copyToArray, jlong address, jarray array, jlong bytes) {
    void *elements = bytes > 0 ? (*env)->GetPrimitiveArrayCritical(env, array, NULL) : NULL;
    if (!elements) return;
    memcpy(elements, (const void *)address, (size_t)bytes);
    (*env)->ReleasePrimitiveArrayCritical(env, array, elements, 0);
}

/* Memory may be released on any thread. Attaching one that is Java's changes nothing. */
static void let_go(void *owner) {
    JNIEnv *env;
    if ((*machine)->AttachCurrentThreadAsDaemon(machine, (void **)&env, NULL) == JNI_OK) {
        (*env)->DeleteGlobalRef(env, owner);
    }
}

METHOD(jlong, lend, jobject owner, jlong data, jint dtype, jint rank, jlong dims, jboolean read_only) {
    const jobject held = (*env)->NewGlobalRef(env, owner);
    NdopsArray *array =
        ndops_array_wrap((void *)data, dtype, rank, (void *)dims, NULL, read_only, let_go, held);
    if (!array) (*env)->DeleteGlobalRef(env, held);
    throw_if_failed(env);
    return (jlong)array;
}
