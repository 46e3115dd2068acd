# Bad input gives a message that names the file or the option, and a status that is not zero.
. "$ROOT/tests/cli/library.sh"

program_printing() {
    echo "public class Main {
        public static void main(String[] arguments) {
            System.out.println(\"$1\");
            if (arguments.length > 0) System.exit(3);
        }
    }"
}

program_printing first | make_jar first.jar Main || exit
program_printing other | make_jar other.jar Main || exit
programs=$PWD

# overwrite FILE OFFSET TEXT
overwrite() {
    printf '%s' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

test_commands() {
    expect_error "Commands" aotc
    expect_error "did you mean build?" aotc biuld
    expect_error "unknown command walk" aotc walk
    expect_error "nothing to run" aotc run -ea
    expect_error "-o IMAGE" aotc build -jar "$programs/first.jar"
    expect_error "nothing to build" aotc build -o app.aot
    expect_error "one image" aotc inspect
}

test_options() {
    local option
    for option in --frobnicate -Xfrobnicate -XX:+Frobnicate -Xmx12q -Xmx1k -Xss-1 -javaagent:a.jar \
        -XX:PrintFlagsFinal --compress -eager; do
        expect_error "$option" aotc run "$option" -jar "$programs/first.jar"
    done
    expect_error "did you mean --image?" aotc run --imgae=app.aot Main
    expect_error "did you mean PrintCompilation?" aotc run -XX:+PrintCompliation Main
    expect_error "--dump=ssa:TEXT" aotc run --dump=bytes Main
    expect_error "-cp needs a value" aotc run -cp
    expect_error "--image needs a value" aotc run --image=
    expect_error "-Xms" aotc run -Xms64m -Xmx32m -jar "$programs/first.jar"
    JDK_JAVA_OPTIONS="-jar a.jar" expect_error JDK_JAVA_OPTIONS aotc run Main
    JAVA_TOOL_OPTIONS='-Da="b' expect_error JAVA_TOOL_OPTIONS aotc run Main
}

test_argument_files() {
    expect_error "absent.txt: No such file" aotc run @absent.txt
    echo "-jar a.jar" | iconv -t UTF-16 >wide.txt
    expect_error "wide.txt" aotc run @wide.txt
}

test_jars() {
    expect_error "Unable to access jarfile absent.jar" aotc run -jar absent.jar
    echo "not a JAR" >text.jar
    expect_error text.jar aotc run -jar text.jar
    head -c 300 "$programs/first.jar" >short.jar
    expect_error "Invalid or corrupt jarfile short.jar" aotc run -jar short.jar
    "$JAVA_HOME/bin/jar" cf plain.jar text.jar
    expect_error plain.jar aotc run -jar plain.jar
}

test_classes() {
    expect_error "main class Absent" aotc run -cp "$programs/first.jar" Absent
    expect_error "java.lang.String" aotc run java.lang.String
    "$JAVA_HOME/bin/jar" xf "$programs/first.jar"
    cp Main.class Renamed.class
    expect_error Renamed aotc run Renamed
    truncate -s 200 Main.class
    expect_error ClassFormatError aotc run Main
    expect_in stderr.txt Main
}

test_damaged_jdk() {
    mkdir -p jdk/lib
    cp "$JAVA_HOME/release" jdk/
    expect_error jdk/lib/modules env JAVA_HOME=jdk "$AOTC" run -version
    head -c 100000 "$JAVA_HOME/lib/modules" >jdk/lib/modules
    expect_error "jdk/lib/modules is damaged" env JAVA_HOME=jdk "$AOTC" run -version
}

test_images() {
    expect_error absent.aot aotc run --image absent.aot
    expect_error first.jar aotc run --image "$programs/first.jar"
    : >empty.aot
    expect_error empty.aot aotc run --image empty.aot
    expect_error absent.prof aotc build -o app.aot --profile absent.prof
    expect_error absent/app.aot aotc build -o absent/app.aot -jar "$programs/first.jar"

    aotc build -o app.aot -jar "$programs/first.jar"
    local size
    size=$(stat -c %s app.aot)
    head -c $((size / 2)) app.aot >short.aot
    expect_error short.aot aotc run --image short.aot
    cp app.aot header.aot && overwrite header.aot 100 damaged
    expect_error header.aot aotc run --image header.aot
    cp app.aot body.aot && overwrite body.aot $((size / 2)) damaged
    expect_error body.aot aotc inspect body.aot
}

test_failed_training_leaves_the_previous_image() {
    aotc build -o app.aot -jar "$programs/first.jar"
    cp app.aot before
    expect_error training aotc build -o app.aot -jar "$programs/other.jar" fail
    expect_error absent.jar aotc build -o app.aot -jar absent.jar
    cmp app.aot before
    [[ $(echo app.aot*) == app.aot ]] || fail "the build left files behind: $(ls)"
}

test_changed_jar_never_runs_the_old_code() {
    cp "$programs/first.jar" app.jar
    aotc build -o app.aot -jar app.jar
    expect_output first aotc run --require-image --image app.aot
    cp -p app.jar original.jar
    cat "$programs/other.jar" >app.jar
    touch -r original.jar app.jar
    expect_output other aotc run --image app.aot
    expect_in stderr.txt app.jar
    expect_error app.jar aotc run --require-image --image app.aot
    rm app.jar
    expect_error app.jar aotc run --image app.aot
}

run_tests
