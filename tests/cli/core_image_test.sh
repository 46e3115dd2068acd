# The core image, which serves the runs whose options the base image does not.
source "$ROOT/tests/cli/library.sh"

test_options_that_change_the_boot_still_apply() {
    make_jar main.jar Main <<'JAVA'
import java.lang.invoke.*;
import java.util.*;
import java.util.concurrent.atomic.AtomicReference;

public class Main {
    public static void main(String[] args) throws Throwable {
        System.out.println(ModuleLayer.boot().findModule("java.sql").isPresent());
        System.out.println(String.class.getModule() + " " + int[].class.getModule() + " " + TreeMap.class.getModule());
        System.out.println(String.class.getModule().isOpen("java.lang", Main.class.getModule()));
        System.out.println(HashMap.class.desiredAssertionStatus() + " " + (Integer.valueOf(500) == Integer.valueOf(500)));
        AtomicReference<String> box = new AtomicReference<>("a");
        System.out.println(box.compareAndSet("a", "b") + " " + List.of(1, 2).stream().map(n -> n * 2).toList());
        System.gc();
        System.out.println(MethodHandles.lookup().findVirtual(String.class, "length", MethodType.methodType(int.class)).invoke("abc"));
    }
}
JAVA
    for option in --limit-modules=java.base --add-opens=java.base/java.lang=ALL-UNNAMED -esa \
        -Djava.lang.Integer.IntegerCache.high=1000; do
        expect_same_as_java "$option" -jar main.jar
        aotc run -verbose:class "$option" -jar main.jar >classes.txt
        expect_in classes.txt "] Main "
        ! grep -F "] java.lang.String " classes.txt || fail "$option: no image was used"
    done
}

run_tests
