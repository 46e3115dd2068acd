# `aotc run` takes the options of `java`, and the program sees what it would see there.
. "$ROOT/tests/cli/library.sh"

make_jar show.jar Show <<'JAVA' || exit
import java.util.*;

public class Show {
    public static void main(String[] arguments) {
        System.out.println(Arrays.toString(arguments));
        for (String key : new TreeSet<>(System.getProperties().stringPropertyNames()))
            if (key.matches("my.*|java.class.path|java.home|sun.java.command|jdk.module.*"))
                System.out.println(key + "=<" + System.getProperty(key) + ">");
        System.out.println("assertions " + Show.class.desiredAssertionStatus() + " "
                           + Formatter.class.desiredAssertionStatus());
        if (System.getProperty("heap") != null)
            System.out.println(Runtime.getRuntime().maxMemory() <= Long.getLong("heap"));
        if (System.getProperty("status") != null)
            System.exit(Integer.getInteger("status"));
        if (Boolean.getBoolean("throw"))
            throw new IllegalStateException("asked for");
    }
}
JAVA
show=$PWD/show.jar

test_arguments_after_the_program_are_its_own() {
    expect_same_as_java -jar "$show" -version --help @nothing '' 'two words' --image é
    expect_same_as_java -cp "$show" Show -Dmy=1 -jar
}

test_properties() {
    expect_same_as_java -Dmy.a=1 -Dmy.a=2 -Dmy.empty -Dmy.equals=a=b '-Dmy.text=é ü' -jar "$show"
}

test_class_path_spellings() {
    expect_same_as_java -classpath absent -classpath "absent.jar::$show" Show
    expect_same_as_java "--class-path=$show" Show
    expect_same_as_java "-Djava.class.path=$show" Show
    CLASSPATH=$show expect_same_as_java Show
    CLASSPATH=absent expect_same_as_java -jar "$show"
    "$JAVA_HOME/bin/jar" xf "$show"
    expect_same_as_java Show
}

test_wildcards() {
    mkdir lib empty
    cp "$show" lib/b.jar && cp "$show" lib/a.JAR && cp "$show" lib/c.zip && cp "$show" here.jar
    expect_same_as_java -cp 'empty/*:lib/*:absent/*:*:lib/*.jar' Show
}

test_assertions() {
    expect_same_as_java -ea -jar "$show"
    expect_same_as_java -ea -da:Show -esa -jar "$show"
    expect_same_as_java -enableassertions:... -ea:java.util... -jar "$show"
}

test_exit_status() {
    expect_same_as_java -Dstatus=7 -jar "$show"
    expect_same_as_java -Dthrow=true -jar "$show"
    expect_in stderr.txt 'Exception in thread "main" java.lang.IllegalStateException: asked for'
}

test_sizes_and_tuning_flags() {
    expect_same_as_java -Xms16m -Xmx40M -Xss512k -Dheap=41943040 -server -XX:+UseSerialGC -XX:-UsePerfData \
        -XX:MaxMetaspaceSize=256m -XX:+HeapDumpOnOutOfMemoryError -Xshare:auto -jar "$show"
    expect_same_as_java -XX:+NoSuchFlag -XX:+IgnoreUnrecognizedVMOptions -jar "$show"
}

test_argument_files() {
    printf '%s\r\n' '# a comment' '-Dmy.a="one two" # another' "-Dmy.b='tab\\t\\" "    continued'" \
        '-Dmy.c=back\slash' '' "-jar \"$show\" first @second \"\"" >options
    expect_same_as_java @options @third
    printf '%s' "-cp $show" >path
    expect_same_as_java @path Show
    printf '\xEF\xBB\xBF%s' "-cp $show" >marked
    aotc run @marked Show | diff expected.txt -
}

test_options_from_the_environment() {
    export JAVA_TOOL_OPTIONS='-Dmy.a=tool -Dmy.b=tool -Dmy.c="a b"'
    export JDK_JAVA_OPTIONS="-Dmy.b=launcher -Dmy.d=launcher -cp '$show'" _JAVA_OPTIONS=-Dmy.e=last
    expect_same_as_java -Dmy.d=typed -Dmy.e=typed Show
    expect_in stderr.txt "NOTE: Picked up JDK_JAVA_OPTIONS: $JDK_JAVA_OPTIONS"
}

test_kinds_of_jar_and_of_path() {
    mkdir "é f#%20" && cp "$show" "é f#%20/a b.jar"
    expect_same_as_java -jar "é f#%20/a b.jar"
    expect_same_as_java -cp "é f#%20/*" Show
    { echo '#!/bin/sh' && cat "$show"; } >script
    expect_same_as_java -jar script
    aotc build -o "é f#%20/a.aot" -jar "é f#%20/a b.jar" >/dev/null
    expect_output "$(aotc run -jar "é f#%20/a b.jar")" aotc run --require-image --image "é f#%20/a.aot"
}

test_multi_release_and_zip64_jar() {
    cat >Maker.java <<'JAVA'
import java.nio.file.*;
import java.util.jar.*;

/** Only version 21 of the class is sound, and it follows more entries than a plain ZIP can count. */
public class Maker {
    public static void main(String[] arguments) throws Exception {
        Manifest manifest = new Manifest(new java.io.ByteArrayInputStream(
            "Manifest-Version: 1.0\nMain-Class: Show\nMulti-Release: true\n".getBytes()));
        try (JarOutputStream jar = new JarOutputStream(
                 new java.io.BufferedOutputStream(Files.newOutputStream(Path.of("large.jar"))), manifest)) {
            for (int i = 0; i < 66000; i++)
                jar.putNextEntry(new JarEntry(i == 0 ? "Show.class" : i + "/"));
            jar.putNextEntry(new JarEntry("META-INF/versions/21/Show.class"));
            ClassLoader.getSystemResourceAsStream("Show.class").transferTo(jar);
        }
    }
}
JAVA
    "$JAVA_HOME/bin/java" -cp "$show" Maker.java
    expect_same_as_java -jar large.jar
    aotc build -o large.aot -jar large.jar >/dev/null
    expect_output "$(cat expected.txt)" aotc run --require-image --image large.aot
}

test_source_file() {
    echo 'void main(String[] arguments) { IO.println("source " + arguments[0]); }' >Script.java
    expect_output "source x" aotc run Script.java x
}

test_called_as_java() {
    ln -s "$AOTC" java
    expect_output "$(aotc run -jar "$show" a)" ./java -jar "$show" a
}

test_java_home_that_is_not_a_jdk_25() {
    echo 'JAVA_VERSION="17.0.1"' >release
    expect_output "$(aotc run -jar "$show")" env JAVA_HOME="$PWD" "$AOTC" run -jar "$show"
}

test_reports() {
    expect_same_as_java --list-modules --limit-modules java.logging
    aotc run -d java.logging >module.txt
    expect_in module.txt "exports java.util.logging"
    expect_same_as_java --describe-module absent
    expect_same_as_java --dry-run -jar "$show"
    expect_same_as_java --dry-run Absent
    aotc run -XshowSettings:properties -version 2>settings.txt
    expect_in settings.txt "java.home = $JAVA_HOME"
}

test_version_and_help() {
    aotc run -version 2>version.txt
    expect_in version.txt 'version "25'
    aotc run --version -jar absent.jar >version.txt
    expect_in version.txt aotc
    aotc build --help >help.txt
    expect_in help.txt "aotc build -o IMAGE"
}

run_tests
