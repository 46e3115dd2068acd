// The native half of AbandonedLock.java.
#include <jni.h>
#include <pthread.h>

static JavaVM *machine;

static void *lock_and_detach(void *object) {
    JNIEnv *env;
    (*machine)->AttachCurrentThread(machine, (void **)&env, NULL);
    (*env)->MonitorEnter(env, object);
    (*env)->MonitorEnter(env, object);
    (*machine)->DetachCurrentThread(machine);
    return NULL;
}

JNIEXPORT void Java_AbandonedLock_lockAndDetach(JNIEnv *env, jclass class, jobject object) {
    (void)class;
    (*env)->GetJavaVM(env, &machine);
    pthread_t thread;
    pthread_create(&thread, NULL, lock_and_detach, (*env)->NewGlobalRef(env, object));
    pthread_join(thread, NULL);
}
