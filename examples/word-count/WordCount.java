import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A typical small tool: prints the most frequent words of a file, with streams, a regex and a formatter. */
public class WordCount {
    private static final Pattern NOT_LETTERS = Pattern.compile("\\P{L}+");

    public static void main(String[] arguments) throws IOException {
        if (arguments.length != 1) {
            System.err.println("usage: WordCount FILE");
            System.exit(2);
        }
        Map<String, Long> counts = NOT_LETTERS.splitAsStream(Files.readString(Path.of(arguments[0])))
            .filter(word -> word.length() > 3)
            .map(word -> word.toLowerCase(Locale.ROOT))
            .collect(Collectors.groupingBy(Function.identity(), Collectors.counting()));
        counts.entrySet().stream()
            .sorted(Map.Entry.<String, Long>comparingByValue().reversed().thenComparing(Map.Entry.comparingByKey()))
            .limit(5)
            .forEach(entry -> System.out.printf("%5d %s%n", entry.getValue(), entry.getKey()));
    }
}
