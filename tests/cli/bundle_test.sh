# Bundles, and Lambda functions trained by events. The Runtime API is aotc's own stand-in, on 127.0.0.1.
. "$ROOT/tests/cli/library.sh"

test_a_bundle_runs_anywhere_without_the_jdk() {
    mkdir lib
    echo 'public class Untrained { public String toString() { return "at " + java.util.logging.Level.INFO; } }' |
        make_jar "lib/other.jar" Untrained
    make_jar app.jar Main <<'JAVA'
import java.nio.file.*;

public class Main {
    public static void main(String[] arguments) throws Exception {
        System.out.println(System.getProperty("greeting") + " " + String.join(",", arguments));
        System.out.println(java.time.ZoneId.of("Europe/Paris") + " " + Files.isDirectory(Path.of("/")));
        if (arguments.length == 0)
            return;
        System.out.println(Class.forName("Untrained").getConstructor().newInstance());
        System.out.println(new ProcessBuilder("/bin/sh", "-c", "exit 3").start().waitFor());
        System.out.println(java.net.InetAddress.getLoopbackAddress() + " " + java.util.Currency.getInstance("EUR"));
        System.out.println(Path.of(System.getProperty("java.home")).getParent().getFileName());
        String home = Path.of(System.getProperty("java.home")).getParent().toUri().toURL().getPath();
        for (var url : new java.net.URL[] {Main.class.getResource("Main.class"), Main.class.getResource("Untrained.class"),
                                           Main.class.getProtectionDomain().getCodeSource().getLocation()})
            System.out.println(url.toString().replace(home, "HOME/") + " " + (url.openStream().read() > 0));
        System.out.println(ModuleLayer.boot().findModule("java.sql").isPresent() + " "
                           + ModuleLayer.boot().findModule("java.prefs").isPresent());
    }
}
JAVA
    echo "Class-Path: $PWD/lib/other.jar absent.jar" >manifest
    "$JAVA_HOME/bin/jar" ufm app.jar manifest
    aotc build -o app.aot -Dgreeting=hello -jar app.jar
    if [[ ! -d $JAVA_HOME/jmods ]] && "$JAVA_HOME/bin/jlink" --help | grep -q 'run-time image disabled'; then
        expect_error "jlink failed" aotc bundle -o app.zip --image app.aot # as with conda-forge's JDK
        return
    fi
    aotc bundle -o app.zip --add-modules java.sql --image app.aot
    rm -r lib app.jar

    mkdir "mo ved" && (cd "mo ved" && "$JAVA_HOME/bin/jar" xf ../app.zip && chmod +x bootstrap jdk/lib/jspawnhelper)
    [[ -f "mo ved/jdk/legal/java.base/LICENSE" && ! -e "mo ved/jdk/lib/server" ]] || fail "$(ls -R "mo ved/jdk")"
    expect_bundle_to_run "mo ved"
    mv "mo ved" plain
    expect_bundle_to_run plain
}

expect_bundle_to_run() {
    ln -sf "$1/bootstrap" tool
    expect_output "hello --help,@a
Europe/Paris true
at INFO
3
localhost/127.0.0.1 EUR
$1
jar:file:HOME/app/app.jar!/Main.class true
jar:file:HOME/app/other.jar!/Untrained.class true
file:HOME/app/app.jar true
true false" env -i JDK_JAVA_OPTIONS=--require-image ./tool --help @a
}

test_bad_bundles() {
    echo 'public class Main { public static void main(String[] arguments) { } }' | make_jar app.jar Main
    aotc build -o app.aot -jar app.jar
    mkdir mine && touch mine/letter
    expect_error "is not a bundle" aotc bundle -o mine --image app.aot
    expect_error "no module java.absent" aotc bundle -o out --add-modules java.absent --image app.aot
    expect_error "absent" aotc bundle -o absent/out --image app.aot
    expect_error "-o FOLDER" aotc bundle --image app.aot -o out
    [[ -f mine/letter && -z $(find . -name '.aotc-bundle*' -o -name out) ]] || fail "$(ls -A . mine)"
}

test_a_function_is_trained_and_timed_by_events() {
    local event=$ROOT/examples/lambda/event.json
    make_jar function.jar Function <"$ROOT/examples/lambda/Function.java"
    echo '{"name": "private-name"}' >second.json
    aotc build -o function.aot --lambda-event "$event" --lambda-event second.json -jar function.jar
    ! grep -q private-name function.aot || fail "an event is in the image"
    aotc bench --runs 1 --budget 1 --json --lambda-event "$event" --image function.aot >result.json
    ! grep problem result.json || fail "a contestant failed"

    echo '{}' >empty.json
    expect_error "failed on empty.json: {\"errorType\": \"BadEvent\"" \
        aotc build -o failed.aot --lambda-event empty.json -jar function.jar
    expect_error absent.json aotc build -o failed.aot --lambda-event absent.json -jar function.jar
    expect_error "ended without responding" aotc build -o failed.aot --lambda-event "$event" -cp function.jar Absent
    [[ $(echo failed.aot*) == 'failed.aot*' ]] || fail "the builds left files behind: $(ls)"
}

run_tests
