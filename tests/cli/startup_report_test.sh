# --startup-report.
source "$ROOT/tests/cli/library.sh"

test_the_report_names_the_work() {
    make_jar app.jar Main <<'JAVA'
public class Main {
    static class Late { static final Runnable GREET = () -> System.out.println("hello"); }
    public static void main(String[] args) { Late.GREET.run(); }
}
JAVA
    expect_output hello aotc run -Xint --startup-report -XX:StartupReportLength=100000 -jar app.jar
    for section in "class searches" "classes defined" "classes verified" "classes initialised" "call sites linked"; do
        sed -n "/$section: /,/^\$/p" stderr.txt >section.txt
        expect_in section.txt 'Main$Late'
    done
    expect_in stderr.txt "void Main.main(java.lang.String[])"

    expect_output hello aotc run -jar app.jar
    [[ ! -s stderr.txt ]] || fail "there is a report without the option"

    aotc run -verbose:class -jar app.jar >classes.txt
    expect_in classes.txt "[class,load] Main\$Late loader: 'app'"
}

run_tests
