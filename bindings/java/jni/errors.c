#include "errors.h"

/* JNI's own strings are not quite UTF-8, so Java decodes the message. */
void throw_last_error(JNIEnv *env) {
    const char *message = lastErrorMessage();
    const jclass type = (*env)->FindClass(env, "org/ndops/NdopsException");
    const jmethodID make = type ? (*env)->GetMethodID(env, type, "<init>", "(J)V") : NULL;
    const jobject exception = make ? (*env)->NewObject(env, type, make, (jlong)message) : NULL;
    if (exception) (*env)->Throw(env, exception);
}
