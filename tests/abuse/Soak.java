import com.sun.net.httpserver.HttpServer;
import java.io.*;
import java.net.*;
import java.net.http.*;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.zip.*;

/** Usage: Soak SECONDS. An HTTP server on loopback, with a thread for each request and clients that come and go. */
public class Soak {
    static String page(String path) {
        return (path + "\n").repeat(1 + Math.floorMod(path.hashCode(), 2000));
    }

    public static void main(String[] arguments) throws Exception {
        long length = Duration.ofSeconds(Long.parseLong(arguments[0])).toNanos(), start = System.nanoTime(), requests = 0;
        System.setProperty("sun.net.httpserver.nodelay", "true");
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0), 0);
        server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
        server.createContext("/", exchange -> {
            exchange.sendResponseHeaders(200, 0);
            try (OutputStream body = new GZIPOutputStream(exchange.getResponseBody())) {
                body.write(page(exchange.getRequestURI().getPath()).getBytes());
            }
        });
        server.start();
        Footprint footprint = new Footprint();
        try {
            for (double done = 0; done < 1; done = (double) (System.nanoTime() - start) / length) {
                try (HttpClient client = HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build()) {
                    for (int i = 0; i < 50; i++, requests++) {
                        URI address = URI.create("http://127.0.0.1:" + server.getAddress().getPort() + "/" + requests);
                        byte[] body = client.send(HttpRequest.newBuilder(address).build(), HttpResponse.BodyHandlers.ofByteArray()).body();
                        // The stream is left open, so that only a cleaner frees its native memory.
                        String text = new String(new GZIPInputStream(new ByteArrayInputStream(body)).readAllBytes());
                        if (!text.equals(page(address.getPath()))) throw new AssertionError("wrong answer for " + address);
                    }
                }
                footprint.sample(done);
                Thread.sleep(200);
            }
        } finally {
            server.stop(0);
        }
        System.out.println(requests + " requests");
        footprint.check();
    }
}
