import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The ELF files of a bundle. */
final class Executable {
    /** As in bundle.c, without the last letter. */
    private static final String ROLE = "The role of this aotc executable: ";

    /** Offsets in the file's header, and in a segment's. */
    private static final int SEGMENTS = 32, SECTIONS = 40, SEGMENT_SIZE = 54, SEGMENT_COUNT = 56, SECTION_COUNT = 60,
                             SECTION_NAMES = 62, FILE_OFFSET = 8, FILE_SIZE = 32;

    private Executable() {}

    /** The copy ends with the last segment, so it has no symbols or debugging information. */
    static void copyAsBootstrap(Path from, Path to) throws IOException {
        ByteBuffer file = ByteBuffer.wrap(Files.readAllBytes(from)).order(ByteOrder.LITTLE_ENDIAN);
        long end = 0;
        for (int i = 0; i < file.getShort(SEGMENT_COUNT); i++) {
            int segment = (int) file.getLong(SEGMENTS) + i * file.getShort(SEGMENT_SIZE);
            end = Math.max(end, file.getLong(segment + FILE_OFFSET) + file.getLong(segment + FILE_SIZE));
        }
        file.putLong(SECTIONS, 0).putShort(SECTION_COUNT, (short) 0).putShort(SECTION_NAMES, (short) 0);
        byte[] copy = Arrays.copyOf(file.array(), (int) end);
        int role = new String(copy, StandardCharsets.ISO_8859_1).indexOf(ROLE);
        if (role < 0)
            throw new IllegalStateException(from + " does not state its role");
        copy[role + ROLE.length()] = 'B';
        Files.write(to, copy);
        Files.setPosixFilePermissions(to, PosixFilePermissions.fromString("rwxr-xr-x"));
    }

    /** The newest version of glibc that the executable or a library in the bundle names. */
    static String glibcNeededBy(Path bundle) throws IOException {
        Pattern version = Pattern.compile("\0GLIBC_2\\.(\\d+)");
        int newest = 0;
        for (Path path : Trees.list(bundle)) {
            if (!Files.isRegularFile(path) || !(path.endsWith("bootstrap") || path.toString().endsWith(".so")))
                continue;
            Matcher matcher = version.matcher(Files.readString(path, StandardCharsets.ISO_8859_1));
            while (matcher.find())
                newest = Math.max(newest, Integer.parseInt(matcher.group(1)));
        }
        return "2." + newest;
    }
}
