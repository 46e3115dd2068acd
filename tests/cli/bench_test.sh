# aotc bench, on a program that reads its standard input and calls System.exit. No time is asserted.
. "$ROOT/tests/cli/library.sh"

make_jar app.jar Main <<'JAVA' || exit
public class Main {
    static int calls;

    static int count() {
        return 100 / (9 - ++calls);
    }

    public static void main(String[] arguments) throws Exception {
        if (!new String(System.in.readAllBytes()).equals("input\n"))
            throw new IllegalStateException("wrong input");
        System.in.close();
        if (++calls == 6)
            throw new IllegalStateException("enough");
        System.exit(0);
    }
}
JAVA
echo input >input.txt
aotc build -o app.aot -jar app.jar <input.txt || exit

test_json_and_page() {
    aotc bench --runs 1 --budget 100 --stdin ../input.txt --json --html page.html --image ../app.aot \
        '<script>"&' >result.json
    expect_in result.json '"arguments": ["<script>\"&"]'
    (($(grep -c '"median_seconds"' result.json) == 4)) || fail "a cold result is missing: $(cat result.json)"
    (($(grep -c '"problem": "call 6 failed", "calls": 5,' result.json) == 4)) || fail "$(cat result.json)"
    expect_in page.html '&#60;script&#62;"&#38;'
    expect_in page.html '<polyline'
}

test_another_method_than_main() {
    aotc bench --runs 1 --budget 100 --stdin ../input.txt --method Main::count --image ../app.aot >table.txt
    (($(grep -c 'call 9 failed' table.txt) == 4)) || fail "$(cat table.txt)"
    expect_error Main::absent aotc bench --runs 1 --stdin ../input.txt --method Main::absent --image ../app.aot
}

test_bad_input() {
    expect_error "CLASS::NAME" aotc bench --method count --image ../app.aot
    expect_error "--image" aotc bench -jar ../app.jar
    expect_error "--runs 0" aotc bench --runs 0 --image ../app.aot
    expect_error absent.txt aotc bench --stdin absent.txt --image ../app.aot
    expect_error absent/page.html aotc bench --html absent/page.html --image ../app.aot
    expect_error "wrong input" aotc bench --image ../app.aot
}

run_tests
