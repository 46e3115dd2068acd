import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An AWS Lambda function with a Runtime API client of its own. It greets the "name" in each event. */
public class Function {
    /** A JSON string with its escapes, which go into the response as they are. */
    private static final Pattern NAME = Pattern.compile("\"name\"\\s*:\\s*\"((?:[^\"\\\\]++|\\\\.)*+)\"");

    static String handle(String event) {
        Matcher name = NAME.matcher(event);
        if (!name.find())
            throw new IllegalArgumentException("the event has no name");
        return "{\"message\": \"Hello, %s!\"}".formatted(name.group(1));
    }

    public static void main(String[] arguments) throws IOException {
        String host = System.getenv("AWS_LAMBDA_RUNTIME_API");
        if (host == null) {
            System.err.println("AWS_LAMBDA_RUNTIME_API is not set: run this on Lambda, or with --lambda-event");
            System.exit(2);
        }
        URI invocations = URI.create("http://" + host + "/2018-06-01/runtime/invocation/");
        while (true) {
            HttpURLConnection next = open(invocations.resolve("next"));
            String event = read(next);
            URI invocation = invocations.resolve(next.getHeaderField("Lambda-Runtime-Aws-Request-Id") + "/");
            try {
                post(invocation.resolve("response"), handle(event));
            } catch (IllegalArgumentException exception) {
                post(invocation.resolve("error"),
                     "{\"errorType\": \"BadEvent\", \"errorMessage\": \"%s\"}".formatted(exception.getMessage()));
            }
        }
    }

    private static HttpURLConnection open(URI address) throws IOException {
        return (HttpURLConnection) address.toURL().openConnection(Proxy.NO_PROXY);
    }

    /** Reading a reply to its end frees the connection for the next request. */
    private static String read(HttpURLConnection connection) throws IOException {
        try (InputStream body = connection.getInputStream()) {
            return new String(body.readAllBytes(), StandardCharsets.UTF_8);
        }
    }

    private static void post(URI address, String json) throws IOException {
        HttpURLConnection connection = open(address);
        connection.setDoOutput(true);
        connection.setRequestProperty("Content-Type", "application/json");
        try (OutputStream body = connection.getOutputStream()) {
            body.write(json.getBytes(StandardCharsets.UTF_8));
        }
        read(connection);
    }
}
