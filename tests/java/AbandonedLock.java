/** A native thread that detaches releases the monitors that it still holds. */
public class AbandonedLock {
    static native void lockAndDetach(Object object);

    public static void main(String[] args) throws Exception {
        System.loadLibrary("AbandonedLock");
        Object object = new Object();
        lockAndDetach(object);
        Thread next = new Thread(() -> System.out.println("the next thread holds it " + Thread.holdsLock(object)));
        next.start();
        next.join();
        synchronized (object) {
            System.out.println("entered");
        }
    }
}
