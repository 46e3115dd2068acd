# The tier policy, as -XX:+PrintCompilation shows it. -Xbatch makes the log repeat from run to run.
. "$ROOT/tests/cli/library.sh"

make_jar tiers.jar Tiers <<'END'
public class Tiers {
    interface Shape { int sides(); }
    static class Square implements Shape { public int sides() { return 4; } }
    static class Triangle implements Shape { public int sides() { return 3; } }
    static class Base { int value() { return 1; } }
    static class Derived extends Base { int value() { return 2; } }

    int field = 7;
    int getter() { return field; }
    static int step(int n) { return n % 2 == 0 ? n / 2 : 3 * n + 1; }
    static int sides(Shape shape) { return shape.sides(); }
    static int value(Base base) { return base.value(); }
    static int element(int[] array, int index) {
        try { return array[index]; } catch (ArrayIndexOutOfBoundsException e) { return 1; }
    }
    static long spin() {
        long sum = 0;
        for (int i = 0; i < 1_000_000; i++) sum += i & 3;
        return sum;
    }

    public static void main(String[] args) throws Exception {
        long sum = 0;
        Shape[] shapes = {new Square(), new Triangle()};
        Base base = new Base();
        for (int i = 0; i < 60_000; i++) {
            if (i == 30_000) base = (Base) Class.forName("Tiers$Derived").getDeclaredConstructor().newInstance();
            sum += new Tiers().getter() + step(i) + sides(shapes[i < 30_000 ? 0 : i & 1]) + value(base);
            sum += element(new int[1], i > 30_000 && i % 20 == 0 ? 1 : 0);
        }
        System.out.println("result " + sum + " " + spin());
    }
}
END
JAR=$PWD/tiers.jar
RESULT=$("$JAVA_HOME/bin/java" -jar "$JAR")

# log OPTION...: leaves the log in stdout.txt. `main` stays interpreted, so that it inlines nothing.
log() {
    capture aotc run -Xbatch -XX:+PrintCompilation '-XX:CompileOnly=Tiers*' -XX:DontCompile=Tiers::main "$@" -jar "$JAR"
    expect_in stdout.txt "$RESULT"
}

# expect_tiers METHOD TIERS: the tiers at which the method's entry was compiled, in order.
expect_tiers() {
    local tiers
    tiers=$(sed -nE "s/.* ([0-4]) +Tiers::$1 \([0-9]+ bytes\)$/\1/p" stdout.txt | xargs)
    [[ $tiers == "$2" ]] || fail "$1 went through the tiers '$tiers', not '$2': $(cat stdout.txt)"
}

test_methods_move_up_and_recover() {
    log
    expect_tiers getter "1"
    expect_tiers step "3 4"
    expect_tiers sides "3 4 4"
    expect_in stdout.txt "made not entrant: a new class"
    grep -qE '%.* 4 +Tiers::spin @ [0-9]+ ' stdout.txt || fail "the loop was not optimised: $(cat stdout.txt)"
    (($(grep -c 'Tiers::element' stdout.txt) < 12)) || fail "a trap caused a storm: $(cat stdout.txt)"
}

test_the_highest_tier_is_kept_to() {
    for level in 1 2 3; do
        log -XX:TieredStopAtLevel=$level
        expect_tiers step $level
    done
    log -XX:TieredStopAtLevel=0
    expect_tiers step ""
}

test_thresholds_apply() {
    log -XX:Tier4InvocationThreshold=100000 -XX:Tier4CompileThreshold=100000
    expect_tiers step "3"
    log -XX:Tier3InvocationThreshold=100000
    expect_tiers step ""
}

test_a_range_of_ids_limits_compilation() {
    log -XX:CIStop=0
    [[ $(cat stdout.txt) == "$RESULT" ]] || fail "something was compiled: $(cat stdout.txt)"
}

test_stress_switches_keep_the_result() {
    expect_output "$RESULT" aotc run -Xcomp -jar "$JAR"
    expect_output "$RESULT" aotc run -XX:+DeoptimizeALot -XX:CICompilerCount=1 -jar "$JAR"
}

# Training sees one class and a short loop. The run loads a second class in the middle of a long one.
test_image_code_is_invalidated_and_overtaken() {
    make_jar late.jar Late <<'END'
public class Late {
    static class Base { int value(int n) { return n & 7; } }
    static Base make() throws Exception {
        byte[] file = java.nio.file.Files.readAllBytes(java.nio.file.Path.of("Derived.class"));
        return (Base) java.lang.invoke.MethodHandles.lookup().defineClass(file).getDeclaredConstructor().newInstance();
    }
    static long add(int turns, int change) throws Exception {
        Base base = new Base();
        long sum = 0;
        for (int i = 0; i < turns; i++) {
            if (i == change) base = make();
            sum += base.value(i);
        }
        return sum;
    }
    static long mix(long turns) {
        long state = 1;
        for (long i = 0; i < turns; i++) state = state * 6364136223846793005L + (state >>> 33);
        return state;
    }
    public static void main(String[] args) throws Exception {
        long sum = 0;
        for (int i = 0; i < 300; i++) sum += add(1000, -1) + mix(1000);
        if (args.length > 0) sum += add(1000, 500) + mix(400_000_000);
        System.out.println("result " + sum);
    }
}
END
    echo 'class Derived extends Late.Base { int value(int n) { return -n; } }' >Derived.java
    compile . -cp late.jar Derived.java
    aotc build -o late.aot -jar late.jar >/dev/null 2>&1
    capture aotc run -Xbatch -XX:+PrintCompilation --require-image --image late.aot long
    expect_in stdout.txt "$("$JAVA_HOME/bin/java" -jar late.jar long)"
    grep -qE 'aot .* Late::add .*a new class' stdout.txt || fail "image code was kept: $(cat stdout.txt)"
    grep -qE '%.* 4 +Late::mix @' stdout.txt || fail "the loop stayed in image code: $(cat stdout.txt)"
}

run_tests
