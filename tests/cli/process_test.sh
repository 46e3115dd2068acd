# Signals, carriers, and the limits of the heap and the stack.
. "$ROOT/tests/cli/library.sh"

# signal_when_ready SIGNAL...: runs app.jar, sends it the signals, and captures its results.
signal_when_ready() {
    mkfifo output
    "$AOTC" run -jar app.jar >output 2>stderr.txt &
    local process=$! signal line
    exec 3<output
    read -r line <&3
    for signal; do
        kill "-$signal" "$process"
    done
    cat <&3 >stdout.txt
    status=0
    wait "$process" || status=$?
    rm output
}

test_signals_reach_a_blocked_or_busy_program() {
    make_jar app.jar App <<'JAVA'
public class App {
    public static void main(String[] arguments) throws Exception {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        boolean isBusy = System.getenv("BUSY") != null;
        System.out.println("ready");
        while (isBusy) new java.io.File("absent").exists();
        Thread.sleep(Long.MAX_VALUE);
    }
}
JAVA
    signal_when_ready QUIT TERM
    ((status == 143)) || fail "the exit status was $status"
    expect_in stdout.txt "at App.main"
    expect_in stdout.txt hook
    BUSY=yes signal_when_ready TERM
    ((status == 143)) || fail "the exit status was $status"
    expect_in stdout.txt hook
}

test_virtual_threads_that_keep_their_carriers_starve_no_other() {
    make_jar app.jar App <<'JAVA'
public class App {
    static volatile boolean isDone;

    public static void main(String[] arguments) throws Exception {
        for (int i = 0; i < 3; i++) Thread.startVirtualThread(() -> { while (!isDone) { } });
        Thread.startVirtualThread(() -> isDone = true).join();
        System.out.println("done");
    }
}
JAVA
    expect_output done aotc run -XX:ActiveProcessorCount=1 -jar app.jar
    expect_output done aotc run -XX:-VMContinuations -jar app.jar
}

test_limits() {
    make_jar app.jar App <<'JAVA'
public class App {
    static int depth(int n) { return n == 0 ? 0 : depth(n - 1) + 1; }

    public static void main(String[] arguments) {
        switch (arguments[0]) {
            case "heap" -> System.out.println(Runtime.getRuntime().maxMemory() >> 20);
            case "processors" -> System.out.println(Runtime.getRuntime().availableProcessors());
            case "stack" -> System.out.println(depth(400_000));
            default -> System.out.println(new long[20_000_000].length);
        }
    }
}
JAVA
    expect_output 100 aotc run -Xmx100m -jar app.jar heap
    expect_output 7 aotc run -XX:ActiveProcessorCount=7 -jar app.jar processors
    expect_same_as_java -jar app.jar processors
    expect_output 400000 aotc run -Xss64m -jar app.jar stack
    expect_error StackOverflowError aotc run -jar app.jar stack
    expect_error "OutOfMemoryError: Java heap space" aotc run -Xmx100m -jar app.jar array
    capture aotc run -Xmx100m -XX:+ExitOnOutOfMemoryError -jar app.jar array
    ((status == 3)) || fail "the exit status was $status"
    expect_error MaxRAMPercentage aotc run -XX:MaxRAMPercentage=lots -jar app.jar heap
    (ulimit -v 6000000 && expect_output 20000000 aotc run -jar app.jar array)
}

run_tests
