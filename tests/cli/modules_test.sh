# The module options, and the boot loader's other sources of classes.
. "$ROOT/tests/cli/library.sh"

jar() {
    "$JAVA_HOME/bin/jar" -J-XX:TieredStopAtLevel=1 "$@"
}

test_module_path_and_access() {
    mkdir -p source/app/app source/library/library/hidden
    echo 'module app { requires library; }' >source/app/module-info.java
    echo 'module library { }' >source/library/module-info.java
    echo 'package library.hidden; public class Secret { public static int value = 42; }' \
        >source/library/library/hidden/Secret.java
    cat >source/app/app/Main.java <<'JAVA'
package app;

public class Main {
    public static void main(String[] arguments) throws Exception {
        System.out.println(Main.class.getModule() + " " + System.getProperty("jdk.module.main"));
        try {
            System.out.println(library.hidden.Secret.value);
        } catch (IllegalAccessError error) {
            System.out.println(error.getMessage());
        }
        System.out.println(String.class.getDeclaredField("value").trySetAccessible());
        System.out.println(ModuleLayer.boot().findModule("java.sql").isPresent());
    }
}
JAVA
    compile modules --module-source-path source -m app,library --add-exports library/library.hidden=app
    expect_same_as_java -p modules --limit-modules app -m app/app.Main
    expect_same_as_java --module-path=modules --add-exports library/library.hidden=app --add-modules java.sql \
        --add-opens=java.base/java.util=app --add-opens java.base/java.lang=app --module=app/app.Main
    expect_same_as_java -p modules -m absent/app.Main
}

test_patched_module() {
    mkdir -p source/java/util
    echo 'package java.util; public class Added { public String toString() { return "added"; } }' \
        >source/java/util/Added.java
    compile patch --patch-module java.base=source source/java/util/Added.java
    jar cf patch.jar -C patch .
    make_jar main.jar Main <<'JAVA'
public class Main {
    public static void main(String[] arguments) throws Exception {
        Class<?> added = Class.forName("java.util.Added");
        System.out.println(added.getConstructor().newInstance() + " to " + added.getModule());
    }
}
JAVA
    expect_output "added to module java.base" aotc run --patch-module java.base=absent:patch -jar main.jar
    expect_output "added to module java.base" aotc run --patch-module=java.base=patch.jar -jar main.jar
    expect_error ClassNotFoundException aotc run -Xbootclasspath/a:patch -jar main.jar
}

test_appended_boot_class_path() {
    cat >Main.java <<'JAVA'
package extra;

public class Main {
    public static void main(String[] arguments) {
        System.out.println(Main.class.getClassLoader() + " " + Main.class.getModule().isNamed() + " "
                           + Main.class.getPackage().getImplementationTitle() + " "
                           + (Main.class.getResource("Main.class") != null));
    }
}
JAVA
    compile classes Main.java
    echo 'Implementation-Title: Extra' >manifest
    jar cfm extra.jar manifest -C classes .
    expect_same_as_java -Xbootclasspath/a:absent -Xbootclasspath/a:classes extra.Main
    expect_same_as_java -Xbootclasspath/a:extra.jar extra.Main
}

run_tests
