import java.io.*;
import java.net.*;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.*;
import java.nio.file.*;
import java.util.zip.*;

/** Natives of the JDK's libraries, which a process that starts from an image has to set up again. */
public class JdkLibraries {
    interface Action { void run() throws Exception; }

    static void failure(Action action) {
        try {
            action.run();
        } catch (Exception expected) {
            System.out.println(expected);
        }
    }

    public static void main(String[] arguments) throws Exception {
        Path file = Files.createTempFile("libraries", null);
        FileOutputStream output = new FileOutputStream(file.toFile());
        output.write(new byte[100_000], 1, 99_999);
        failure(() -> output.write(new byte[1], 1, 1));
        output.close();
        output.write(new byte[0]);
        failure(() -> output.write(new byte[1]));
        failure(() -> { try (OutputStream full = new FileOutputStream("/dev/full")) { full.write(new byte[1]); } });

        // The natives of a mapped buffer have no JNI names: their library registers them.
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            MappedByteBuffer mapped = channel.map(FileChannel.MapMode.READ_WRITE, 0, channel.size());
            mapped.put(5, (byte) 7);
            mapped.force().load();
            System.out.println(mapped.capacity() + " " + Files.readAllBytes(file)[5]);
        }

        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream zip = new GZIPOutputStream(packed)) { Files.copy(file, zip); }
        System.out.println(new GZIPInputStream(new ByteArrayInputStream(packed.toByteArray())).readAllBytes().length);
        Files.delete(file);

        // Channels for sockets are in the library for files, but rely on the set-up of the one for networks.
        try (ServerSocketChannel server = ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
             SocketChannel client = SocketChannel.open(server.getLocalAddress());
             SocketChannel accepted = server.accept()) {
            client.write(ByteBuffer.allocate(1));
            System.out.println(accepted.read(ByteBuffer.allocate(1)) + " " + accepted.getRemoteAddress().equals(client.getLocalAddress()));
        }
        System.out.println(System.mapLibraryName("z"));
    }
}
