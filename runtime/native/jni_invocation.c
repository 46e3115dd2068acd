// JNI's invocation interface. The VM is its own launcher, so it exists before any native code can ask for it.
#include "runtime/jdk/java_threads.h"
#include "runtime/native/jni_internal.h"

bool jni_version_is_supported(jint version) {
    static const jint versions[] = {JNI_VERSION_1_1, JNI_VERSION_1_2, JNI_VERSION_1_4, JNI_VERSION_1_6,
                                    JNI_VERSION_1_8, JNI_VERSION_9,   JNI_VERSION_10,  JNI_VERSION_19,
                                    JNI_VERSION_20,  JNI_VERSION_21,  JNI_VERSION_24};
    for (size_t i = 0; i < COUNT_OF(versions); i++)
        if (versions[i] == version)
            return true;
    return false;
}

static jint attach(void **env, const JavaVMAttachArgs *options, bool is_daemon) {
    if (!current_thread) {
        bool has_options = options && jni_version_is_supported(options->version);
        if (!java_thread_attach(has_options ? options->name : NULL,
                                has_options ? (Handle)options->group : NULL, is_daemon))
            return JNI_ERR;
        jni_locals_begin(current_thread);
    }
    *env = current_thread;
    return JNI_OK;
}

static jint attach_current_thread(UNUSED JavaVM *machine, void **env, void *options) {
    return attach(env, options, false);
}

static jint attach_current_thread_as_daemon(UNUSED JavaVM *machine, void **env, void *options) {
    return attach(env, options, true);
}

static jint detach_current_thread(UNUSED JavaVM *machine) {
    if (current_thread && current_thread->frame)
        return JNI_ERR; // Java code is waiting for this call to return
    if (current_thread)
        java_thread_detach(current_thread);
    return JNI_OK;
}

// JVMTI's version numbers are among those that this refuses.
static jint get_env(UNUSED JavaVM *machine, void **env, jint version) {
    bool is_supported = jni_version_is_supported(version);
    *env = is_supported ? current_thread : NULL;
    return !current_thread ? JNI_EDETACHED : is_supported ? JNI_OK : JNI_EVERSION;
}

// Only the thread that ran main ends the VM.
static jint destroy_virtual_machine(UNUSED JavaVM *machine) {
    return JNI_ERR;
}

JavaVM *jni_virtual_machine(void) {
    static const struct JNIInvokeInterface_ functions = {
        .DestroyJavaVM = destroy_virtual_machine,
        .AttachCurrentThread = attach_current_thread,
        .DetachCurrentThread = detach_current_thread,
        .GetEnv = get_env,
        .AttachCurrentThreadAsDaemon = attach_current_thread_as_daemon,
    };
    static const JavaVM machine = &functions;
    return (JavaVM *)&machine;
}

jint jni_GetVersion(UNUSED JNIEnv *env) {
    return JNI_VERSION_24;
}

jint jni_GetJavaVM(UNUSED JNIEnv *env, JavaVM **machine) {
    *machine = jni_virtual_machine();
    return JNI_OK;
}

JNIEXPORT jint JNI_GetCreatedJavaVMs(JavaVM **machines, jsize capacity, jsize *count) {
    if (count)
        *count = 1;
    if (capacity > 0)
        *machines = jni_virtual_machine();
    return JNI_OK;
}

JNIEXPORT jint JNI_CreateJavaVM(UNUSED JavaVM **machine, UNUSED void **env, UNUSED void *options) {
    return JNI_EEXIST;
}
