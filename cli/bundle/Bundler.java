import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystemException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.spi.ToolProvider;

/**
 * Makes a bundle; bundle.c describes the folder, and passes the job as KEY=VALUE arguments. All is put together in a
 * work folder beside the output, so a failure leaves an earlier bundle as it was.
 */
public final class Bundler {
    /** A mistake of the user's. */
    static final class Refusal extends RuntimeException {
        Refusal(String message) {
            super(message);
        }
    }

    private static final String ADD_MODULES = "--add-modules=";
    private static final List<String> OPTIONS_WITH_PATHS =
        List.of("--patch-module", "--upgrade-module-path", "-Xbootclasspath");
    /** HotSpot, and what only it and its launcher use. */
    private static final List<String> ONLY_FOR_HOTSPOT =
        List.of("server", "jvm.cfg", "classlist", "jexec", "libjsig.so", "libsimdsort.so", "libsplashscreen.so");

    private final Map<String, List<String>> job = new HashMap<>();
    private final NeededModules modules = new NeededModules();

    public static void main(String[] arguments) throws InterruptedException {
        Bundler bundler = new Bundler();
        for (String argument : arguments) {
            String[] parts = argument.split("=", 2);
            bundler.job.computeIfAbsent(parts[0], key -> new ArrayList<>()).add(parts[1]);
        }
        String problem;
        try {
            bundler.run();
            return;
        } catch (Refusal refusal) {
            problem = refusal.getMessage();
        } catch (IOException | UncheckedIOException exception) {
            problem = (exception instanceof UncheckedIOException ? exception.getCause() : exception).toString();
        }
        System.err.println("aotc: " + bundler.get("output") + " was not written: " + problem);
        System.exit(1);
    }

    private List<String> all(String key) {
        return job.getOrDefault(key, List.of());
    }

    private String get(String key) {
        return job.containsKey(key) ? all(key).getFirst() : null;
    }

    private void run() throws IOException, InterruptedException {
        Path output = Path.of(get("output")).toAbsolutePath().normalize();
        boolean isArchive = output.toString().endsWith(".zip");
        if (Files.exists(output) && !(isArchive ? Files.isRegularFile(output) : mayReplace(output)))
            throw new Refusal("it exists, and is not a bundle");
        Path work;
        try {
            work = Files.createTempDirectory(output.getParent().toRealPath(), ".aotc-bundle-");
        } catch (FileSystemException exception) {
            throw new Refusal("cannot write in " + output.getParent());
        }
        Runtime.getRuntime().addShutdownHook(new Thread(() -> Trees.deleteQuietly(work)));

        Path bundle = Files.createDirectory(work.resolve("bundle"));
        List<String> launch = collectProgram(bundle.resolve("app"));
        Set<String> needed = modules.names();
        linkJdk(bundle.resolve("jdk"), needed);
        buildImage(bundle, launch);
        Executable.copyAsBootstrap(Path.of(get("executable")), bundle.resolve("bootstrap"));
        String glibc = Executable.glibcNeededBy(bundle);

        Path result = isArchive ? zip(bundle, work.resolve("bundle.zip")) : bundle;
        if (Files.exists(output))
            Files.move(output, work.resolve("previous"));
        Files.move(result, output);
        System.err.printf("aotc: wrote %s: %.1f MB, for glibc %s or later, with the modules %s%n", get("output"),
                          Trees.size(output) / 1048576.0, glibc, String.join(", ", needed));
    }

    /** Whether the folder holds nothing but what a bundle does, so that no file of the user's is lost. */
    private static boolean mayReplace(Path folder) {
        String[] names = folder.toFile().list();
        return names != null &&
            (names.length == 0 || Set.of(names).equals(Set.of("bootstrap", "app.aot", "app", "jdk")));
    }

    /** Copies the program's files, notes the modules that it needs, and returns the words that launch the copy. */
    private List<String> collectProgram(Path folder) throws IOException {
        List<String> words = new ArrayList<>(all("option"));
        for (String option : all("new-option")) {
            if (option.startsWith(ADD_MODULES))
                modules.require(option.substring(ADD_MODULES.length()).split(","));
            else
                words.add(option);
        }
        for (String option : words) {
            if (OPTIONS_WITH_PATHS.stream().anyMatch(option::startsWith))
                throw new Refusal("a bundle cannot have the option " + option);
            if (option.startsWith(ADD_MODULES))
                modules.addIfInJdk(option.substring(ADD_MODULES.length()).split(","));
        }

        ProgramFiles files = new ProgramFiles(Files.createDirectory(folder));
        if (get("class-path") != null)
            words.addAll(List.of("-cp", files.copyPath(get("class-path"))));
        if (get("module-path") != null)
            words.addAll(List.of("-p", files.copyPath(get("module-path"))));
        if (get("jar") != null)
            words.addAll(List.of("-jar", files.copy(Path.of(get("jar")).toRealPath()).toString()));
        else if (get("module") != null)
            words.addAll(List.of("-m", get("module")));
        else
            words.add(get("class"));

        if (get("module") != null)
            modules.addIfInJdk(get("module").split("/")[0]);
        all("recorded").forEach(modules::addRecordedClass);
        modules.addReferencesIn(folder);
        return words;
    }

    private static void linkJdk(Path folder, Set<String> modules) throws IOException {
        ToolProvider jlink = ToolProvider.findFirst("jlink").orElseThrow(() -> new Refusal("this JDK has no jlink"));
        StringWriter report = new StringWriter();
        PrintWriter writer = new PrintWriter(report, true);
        if (jlink.run(writer, writer, "--add-modules", String.join(",", modules), "--no-header-files",
                      "--no-man-pages", "--strip-native-commands", "--output", folder.toString()) != 0)
            throw new Refusal("jlink failed on the JDK in " + System.getProperty("java.home") + ": " +
                              report.toString().strip() + "; a JDK with jmods, or Temurin, can be bundled");
        for (String name : ONLY_FOR_HOTSPOT)
            Trees.delete(folder.resolve("lib").resolve(name));
    }

    private void buildImage(Path bundle, List<String> launch) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(get("executable"), "build", "--bundled", "-o", "app.aot",
                                                       "--profile", Path.of(get("image")).toRealPath().toString()));
        command.addAll(launch);
        ProcessBuilder builder = new ProcessBuilder(command).directory(bundle.toFile()).inheritIO();
        builder.environment().keySet().removeAll(
            Set.of("CLASSPATH", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
        builder.environment().put("JAVA_HOME", bundle.resolve("jdk").toString());
        if (builder.start().waitFor() != 0)
            throw new Refusal("its image could not be built");
    }

    private static Path zip(Path folder, Path archive) throws IOException {
        try (FileSystem zip =
                 FileSystems.newFileSystem(archive, Map.of("create", true, "enablePosixFileAttributes", true))) {
            Trees.copy(folder, zip.getPath("/"));
        }
        return archive;
    }
}
