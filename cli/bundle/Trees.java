import java.io.IOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;

/** Operations on a file or on a folder with all that is in it. */
final class Trees {
    private Trees() {}

    /** Folders come before what they hold. */
    static List<Path> list(Path root, FileVisitOption... options) throws IOException {
        try (Stream<Path> paths = Files.walk(root, options)) {
            return paths.sorted().toList();
        }
    }

    /** Follows symbolic links. Every user may read the copy, since a function does not run as its owner. */
    static void copy(Path from, Path to) throws IOException {
        for (Path source : list(from, FileVisitOption.FOLLOW_LINKS)) {
            Path target = to.resolve(from.relativize(source).toString());
            if (target.getNameCount() == 0)
                continue; // the root of an archive
            if (Files.isDirectory(source))
                Files.createDirectory(target);
            else if (Files.isRegularFile(source))
                Files.copy(source, target);
            else
                continue;
            Files.setPosixFilePermissions(
                target, PosixFilePermissions.fromString(Files.isExecutable(source) ? "rwxr-xr-x" : "rw-r--r--"));
        }
    }

    static long size(Path root) throws IOException {
        return list(root).stream().filter(Files::isRegularFile).mapToLong(path -> path.toFile().length()).sum();
    }

    static void delete(Path root) throws IOException {
        if (Files.exists(root))
            for (Path path : list(root).reversed())
                Files.delete(path);
    }

    static void deleteQuietly(Path root) {
        try {
            delete(root);
        } catch (IOException exception) {
            System.err.println("aotc: warning: cannot remove " + root + ": " + exception);
        }
    }
}
