import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.zip.ZipException;

/**
 * Copies JARs and folders side by side into one folder, with all that their manifests' Class-Path attributes reach.
 * Such an attribute is rewritten to name the copies, so that nothing leads out of the bundle.
 */
final class ProgramFiles {
    private final Path folder;
    private final Map<Path, Path> copies = new HashMap<>();

    ProgramFiles(Path folder) {
        this.folder = folder;
    }

    /** Entries that do not exist are left out. */
    String copyPath(String path) throws IOException {
        List<String> entries = new ArrayList<>();
        for (String entry : path.split(":", -1))
            if (Files.exists(Path.of(entry)))
                entries.add(copy(Path.of(entry).toRealPath()).toString());
        return String.join(":", entries);
    }

    Path copy(Path source) throws IOException {
        Path original = source.toRealPath();
        if (copies.containsKey(original))
            return copies.get(original);
        if (folder.startsWith(original))
            throw new Bundler.Refusal("it would be inside " + source + ", which is on the program's path");
        Path target = folder.resolve(source.getFileName().toString());
        for (int number = 2; Files.exists(target); number++)
            target = folder.resolve("copy" + number + "-" + source.getFileName());
        copies.put(original, target);
        Trees.copy(original, target);
        if (Files.isRegularFile(target))
            followManifest(source, target);
        return target;
    }

    private void followManifest(Path source, Path target) throws IOException {
        Manifest manifest;
        boolean isSigned;
        try (JarFile jar = new JarFile(target.toFile(), false)) {
            manifest = jar.getManifest();
            isSigned = jar.stream().anyMatch(entry -> entry.getName().matches("(?i)META-INF/[^/]+\\.SF"));
        } catch (ZipException exception) {
            throw new Bundler.Refusal(source + " is not a JAR: " + exception.getMessage());
        }
        String listed = manifest == null ? null : manifest.getMainAttributes().getValue(Attributes.Name.CLASS_PATH);
        if (listed == null || listed.isBlank())
            return;

        List<String> before = List.of(listed.strip().split("\\s+")), after = new ArrayList<>();
        for (String reference : before) {
            Path entry = resolve(source, reference);
            if (entry != null && Files.exists(entry))
                after.add(folder.toUri().relativize(copy(entry).toUri()).toASCIIString());
            else if (!reference.contains("/"))
                after.add(reference); // absent, and it cannot lead out
        }
        if (after.equals(before))
            return;
        if (isSigned)
            throw new Bundler.Refusal(source + " is signed, and its Class-Path names files in other folders");
        manifest.getMainAttributes().put(Attributes.Name.CLASS_PATH, String.join(" ", after));
        try (FileSystem jar = FileSystems.newFileSystem(target);
             OutputStream output = Files.newOutputStream(jar.getPath(JarFile.MANIFEST_NAME))) {
            manifest.write(output);
        }
    }

    /** Null for a reference that the class loader passes over. */
    private static Path resolve(Path jar, String reference) {
        try {
            URI address = jar.toUri().resolve(new URI(reference));
            return "file".equalsIgnoreCase(address.getScheme()) ? Path.of(address) : null;
        } catch (URISyntaxException | IllegalArgumentException exception) {
            return null;
        }
    }
}
