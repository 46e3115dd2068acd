import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Checks that the process's resident memory has stopped growing by the middle of a run. */
final class Footprint {
    private static final double TOLERANCE = 1.2;
    private long firstHalf, secondHalf;

    /** Takes a sample when the given fraction of the work is done. */
    void sample(double done) throws IOException {
        long megabytes = Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ")[1]) / 256;
        if (done <= 0.5) firstHalf = Math.max(firstHalf, megabytes);
        else secondHalf = Math.max(secondHalf, megabytes);
    }

    void check() {
        System.out.println("resident memory: up to " + firstHalf + " MB in the first half, " + secondHalf + " MB in the second");
        if (secondHalf > firstHalf * TOLERANCE) throw new AssertionError("memory keeps growing");
    }
}
