# Building images, and that a stale or damaged one never gives a wrong answer.
. "$ROOT/tests/cli/library.sh"

# program CLASS WORD: the source of a program that prints WORD and its arguments.
program() {
    echo "public class $1 { public static void main(String[] a) {
        System.out.println(\"$2\" + String.join(\"\", a)); System.exit(a.length == 2 ? 3 : 0); } }"
}

# Without the base image's code, which these tests do not need and which takes most of a build's time.
build() {
    aotc build -XX:-ImageIncludesBase "$@" >build.txt 2>&1 || fail "build $*: $(cat build.txt)"
}

expect_served() {
    expect_output "$1" aotc run --require-image "${@:2}"
    [[ ! -s stderr.txt ]] || fail "not silent: $(cat stderr.txt)"
}

# expect_stale OUTPUT REASON IMAGE
expect_stale() {
    expect_output "$1" aotc run --image "$3"
    expect_in stderr.txt "$2"
    (($(wc -l <stderr.txt) == 1)) || fail "more than one line: $(cat stderr.txt)"
    expect_error "$2" aotc run --require-image --image "$3"
}

# stored_jar JAR CLASS WORD: uncompressed, so that its size only depends on the word's length.
stored_jar() {
    program "$2" "$3" >"$2.java"
    compile stored "$2.java"
    "$JAVA_HOME/bin/jar" c0fe "$1" "$2" -C stored .
    rm -r stored "$2.java"
}

test_a_jar_is_its_content() {
    stored_jar app.jar App old
    cp -p app.jar first.jar
    SECRET=from-the-environment build -o app.aot -jar app.jar from-the-arguments
    if grep -qa 'from-the-' app.aot; then fail "the image holds the build's arguments or environment"; fi
    expect_served old! --image app.aot !
    expect_served old -Xmx40m -Dother=value -Duser.language=tr --image app.aot
    expect_served old -Xint --image app.aot
    (cd / && "$AOTC" run --require-image --image "$OLDPWD/app.aot") >elsewhere.txt
    expect_in elsewhere.txt old
    touch app.jar
    expect_served old --image app.aot

    stored_jar new.jar App new
    cat new.jar >app.jar
    touch -r first.jar app.jar
    expect_stale new "app.jar has changed" app.aot
    build -o app.aot --profile app.aot
    expect_served new --image app.aot
}

test_an_image_moves_with_its_jar() {
    mkdir first
    make_jar first/app.jar App <<<'public class App { public static void main(String[] a) throws Exception {
        System.out.println(App.class.getProtectionDomain().getCodeSource().getLocation().getPath());
        App.class.getResourceAsStream("App.class").close(); } }'
    build -o first/app.aot -jar first/app.jar
    cp -r first second
    rm -r first
    expect_served "$(pwd -P)/second/app.jar" --image second/app.aot
}

test_class_folders_are_checked_class_by_class() {
    mkdir early
    program App old >App.java
    compile late App.java
    build -o app.aot -cp early:late App
    touch late/Unrelated.class
    expect_served old --image app.aot
    program App new >App.java
    compile early App.java
    expect_stale new "early/App.class has appeared" app.aot
    mv early/App.class late
    expect_stale new "late/App.class has changed" app.aot
}

test_jars_that_appear_are_noticed() {
    mkdir lib
    stored_jar old.jar App old
    stored_jar new.jar App new
    echo "Class-Path: absent.jar old.jar" >manifest.txt
    "$JAVA_HOME/bin/jar" cfm front.jar manifest.txt
    build -o app.aot -cp 'lib/*:front.jar' App
    expect_served old --image app.aot
    cp new.jar absent.jar
    expect_stale new "absent.jar has appeared" app.aot
    mv absent.jar lib
    expect_stale new "the class path has changed" app.aot
}

test_options_that_the_jdk_has_used_cost_only_speed() {
    make_jar app.jar App <<<'public class App { public static void main(String[] a) {
        boolean on = false; assert on = true;
        System.out.print(on + " " + (Integer.valueOf(500) == Integer.valueOf(500)) + System.lineSeparator()); } }'
    build -o app.aot -jar app.jar
    expect_output "true false" aotc run -ea --image app.aot
    expect_output "false false;" aotc run "-Dline.separator=;" --image app.aot
    expect_output "false true" aotc run -Djava.lang.Integer.IntegerCache.high=999 --image app.aot
    [[ ! -s stderr.txt ]] || fail "not silent: $(cat stderr.txt)"
    expect_error line.separator aotc run --require-image "-Dline.separator=;" --image app.aot
}

test_another_jdk_is_noticed() {
    export XDG_CACHE_HOME=/dev/null/cache # so that no base image is built for it
    stored_jar app.jar App old
    build -o elsewhere.aot -jar app.jar
    mkdir jdk
    ln -s "$JAVA_HOME"/* jdk/
    rm jdk/lib && mkdir jdk/lib
    ln -s "$JAVA_HOME"/lib/* jdk/lib/
    cp --remove-destination "$JAVA_HOME/lib/modules" jdk/lib/modules
    export JAVA_HOME=$PWD/jdk
    expect_stale old "it was built for the JDK in" elsewhere.aot
    build -o app.aot --profile elsewhere.aot
    expect_served old --image app.aot
    echo updated >>jdk/lib/modules
    expect_stale old "lib/modules has changed" app.aot
    rm jdk/lib/modules
}

# The loops are hot in training, so that the image holds vector code and the routines for strings and digests.
test_an_older_processor_runs_the_image() {
    make_jar app.jar App <<<'import java.util.*; public class App {
        static int work(int[] a, String s) {
            int sum = 0;
            for (int i = 0; i < a.length; i++) a[i] = a[i] * 3 + i;
            for (int x : a) sum += Integer.numberOfLeadingZeros(x) + (x >>> (sum & 7));
            return sum + s.indexOf("needle") + Arrays.hashCode(a) + (int) Math.floor(sum / 3.0); }
        public static void main(String[] arguments) throws Exception {
            int[] a = new int[100];
            String s = "hay".repeat(50) + "needle";
            long total = 0;
            for (int i = 0; i < 20000; i++) total += work(a, s);
            byte[] digest = java.security.MessageDigest.getInstance("SHA-256").digest(s.getBytes());
            System.out.println(total + " " + HexFormat.of().formatHex(digest)); } }'
    build -o app.aot -jar app.jar
    expect_output "$("$JAVA_HOME/bin/java" -jar app.jar)" qemu-x86_64 -cpu Nehalem "$AOTC" run -Xmx64m --require-image --image app.aot
    [[ ! -s stderr.txt ]] || fail "not silent: $(cat stderr.txt)"
}

test_a_killed_build_keeps_the_previous_image() {
    stored_jar app.jar App old
    build -o app.aot -jar app.jar
    cp app.aot before.aot
    mkfifo steps
    setsid "$AOTC" build -XX:+PrintImageSteps -o app.aot --profile before.aot 2>steps &
    { grep -q compiling && kill -KILL -- -$!; } <steps
    wait $! || (($? == 137))
    # On a busy machine the build may finish first. Its image must then be whole.
    cmp -s app.aot before.aot || aotc inspect app.aot >/dev/null
    expect_served old --image app.aot
}

test_no_two_runs_share_a_seed() {
    make_jar app.jar App <<<'import java.util.*; public class App { static final Random SAVED = new Random();
        public static void main(String[] a) {
            for (Object drawn : List.of(SAVED.nextLong(), Math.random(), UUID.randomUUID(), new SplittableRandom().nextLong(),
                                        java.util.concurrent.ThreadLocalRandom.current().nextLong()))
                System.out.println(drawn); } }'
    build -o app.aot -jar app.jar
    for _ in 1 2; do aotc run --require-image --image app.aot; done >drawn.txt
    (($(sort -u drawn.txt | wc -l) == 10)) || fail "a value repeats: $(cat drawn.txt)"
}

test_damaged_files_and_failed_builds() {
    stored_jar app.jar App old
    build -o app.aot -jar app.jar
    cp app.aot before.aot
    expect_error "exited with status 3" aotc build -o app.aot -jar app.jar two arguments
    expect_error "absent/app.aot" aotc build -o absent/app.aot -jar app.jar
    expect_error "app.jar is not a profile" aotc build -o app.aot --profile app.jar
    cmp app.aot before.aot

    expect_error "absent.aot cannot be read" aotc run --image absent.aot
    expect_error "app.jar is not an image" aotc run --image app.jar
    for size in 12 100 100000; do
        head -c "$size" app.aot >short.aot
        expect_error "short.aot is a truncated image" aotc run --image short.aot
    done
    printf '\377\377' | dd of=app.aot bs=1 seek=40 conv=notrunc status=none
    expect_error "app.aot is an image with a damaged header" aotc run --image app.aot
    expect_output "$(aotc inspect before.aot)" aotc inspect before.aot
    expect_in stdout.txt current
    printf '\377\377' | dd of=before.aot bs=1 seek=300000 conv=notrunc status=none
    expect_error "before.aot is a damaged image" aotc inspect before.aot
}

test_recordings_merge_into_a_compressed_image() {
    export XDG_CACHE_HOME=$PWD/cache
    stored_jar app.jar App old
    expect_output old aotc run --record one.prof -jar app.jar
    capture aotc run --record two.prof -jar app.jar exits early
    build -o app.aot --compress --profile one.prof --profile two.prof
    expect_served old --image app.aot
    expect_served old --image app.aot
    (($(stat -c %s app.aot) * 3 <= $(stat -c %s cache/aotc/*.aot))) || fail "it is not a third of the size"
    XDG_CACHE_HOME=/dev/null expect_served old --image app.aot
    aotc inspect --json app.aot >report.txt
    expect_in report.txt '"recordings": 2'
    head -c 5000 app.aot >short.aot
    expect_error "short.aot is a damaged compressed image" aotc run --image short.aot
}

test_files_of_earlier_releases_still_serve() {
    export XDG_CACHE_HOME=$PWD/cache
    make_jar app.jar App <<<'public class App { public static void main(String[] a) {
        System.out.println(System.getProperty("greeting")); } }'
    cp "$ROOT/tests/fixtures/version-1.aot" old.aot
    expect_stale hello "another build of aotc" old.aot
    build -o new.aot --profile old.aot --profile "$ROOT/tests/fixtures/version-1.prof"
    expect_served hello --image new.aot
    aotc inspect new.aot | grep -Eq 'recordings +2' || fail "a recording is missing"
}

test_the_same_profile_gives_the_same_bytes() {
    make_jar app.jar App <<<'import java.util.*; public class App { static final long STARTED = System.nanoTime();
        public static void main(String[] a) { Set.of("a", "b").forEach(word -> System.out.print(word + STARTED)); } }'
    capture aotc run --record app.prof -jar app.jar
    build -o one.aot --profile app.prof
    TZ=Asia/Tokyo LC_ALL=C build -o two.aot --profile app.prof
    cmp one.aot two.aot
    aotc inspect one.aot >report.txt
    expect_in report.txt "initialiser of App: calls java/lang/System.nanoTime"
}

test_a_terminated_server_leaves_its_profile() {
    make_jar app.jar App <<<'public class App { public static void main(String[] a) throws Exception {
        System.out.println("ready"); System.in.read(); } }'
    mkfifo input output
    "$AOTC" run --record app.prof -jar app.jar <>input >output &
    read -r <output
    kill $!
    wait $! || (($? == 143))
    build -o app.aot --profile app.prof
    expect_served ready --image app.aot </dev/null
}

test_a_full_disk_keeps_the_previous_image() {
    stored_jar app.jar App old
    build -o app.aot -jar app.jar
    cp app.aot before.aot
    (
        ulimit -f 1000
        expect_error "cannot write app.aot" aotc build -XX:-ImageIncludesBase -o app.aot --profile before.aot
    )
    cmp app.aot before.aot
    [[ -z $(find . -name '*.tmp') ]] || fail "a temporary file is left"
}

# The builder prepares the JDK's tables, reflection and lambdas, all of which a program can have a say in.
test_the_application_keeps_its_say_and_its_order() {
    mkdir -p classes/META-INF/services
    cat >App.java <<'JAVA'
import java.security.Security;
import java.time.zone.*;
import java.util.*;

public class App {
    interface Noisy {
        Object MARK = say("interface");
        void run();
        default void other() {}
    }

    public static class Reflected {
        static { say("reflected"); }
        public static void call() {}
    }

    public static class Zones extends ZoneRulesProvider {
        protected Set<String> provideZoneIds() { return Set.of("Own/Zone"); }
        protected ZoneRules provideRules(String id, boolean forCaching) { return null; }
        protected NavigableMap<String, ZoneRules> provideVersions(String id) { return null; }
    }

    static Object say(Object text) {
        System.out.print(text + " ");
        return text;
    }

    public static void main(String[] arguments) throws Exception {
        System.setProperty("java.security.properties", "extra.security");
        say(Security.getProperty("own.key"));
        Noisy lambda = () -> {};
        var method = Reflected.class.getMethod("call");
        say("found");
        method.invoke(null);
        System.out.print(ZoneRulesProvider.getAvailableZoneIds().contains("Own/Zone"));
    }
}
JAVA
    compile classes App.java
    echo own.key=first >extra.security
    build -o app.aot -cp classes App
    echo own.key=second >extra.security
    expect_served "second interface found reflected false" --image app.aot
    echo 'App$Zones' >classes/META-INF/services/java.time.zone.ZoneRulesProvider
    expect_stale "second interface found reflected true" "ZoneRulesProvider has appeared" app.aot
    build -o app.aot --profile app.aot
    expect_served "second interface found reflected true" --image app.aot
}

test_assertions_can_be_switched_on_through_the_loader() {
    make_jar app.jar App <<<'public class App {
        static class Checked { static boolean isOn() { boolean on = false; assert on = true; return on; } }
        public static void main(String[] a) throws Exception {
            if (a.length > 0) // as a class that training never saw would: no saved class names the method
                ClassLoader.class.getMethod("setDefault".concat("AssertionStatus"), boolean.class)
                    .invoke(App.class.getClassLoader(), true);
            System.out.println(Checked.isOn()); } }'
    build -o app.aot -jar app.jar
    expect_served false --image app.aot
    expect_served true --image app.aot on
}

test_signed_jars_stay_out() {
    make_jar app.jar App <<<'public class App { public static void main(String[] a) {
        System.out.println(App.class.getSigners().length); } }'
    "$JAVA_HOME/bin/keytool" -genkeypair -keystore keys -storepass example -alias own -keyalg EC -dname CN=own 2>/dev/null
    "$JAVA_HOME/bin/jarsigner" -keystore keys -storepass example app.jar own >/dev/null
    build -o app.aot -jar app.jar
    expect_in build.txt signed
    expect_served 1 --image app.aot
}

test_a_module_path_is_checked() {
    mkdir -p source/own
    echo "module own {}" >source/module-info.java
    (echo "package own;" && program App old) >source/own/App.java
    compile modules/own source/module-info.java source/own/App.java
    build -o app.aot -p modules -m own/own.App
    expect_served old --image app.aot
    (echo "package own;" && program App new) >source/own/App.java
    compile modules/own source/module-info.java source/own/App.java
    expect_stale new "App.class has changed" app.aot
}

run_tests
