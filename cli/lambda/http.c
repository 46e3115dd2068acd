// A connection is read through its FILE and written through its descriptor. Clients do not pipeline, so after
// a whole request the FILE holds nothing, and poll tells when the next one comes.
#include "cli/lambda/http.h"

#include "runtime/base/errors.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>

enum { LINE_SIZE = 16384, STALL_SECONDS = 30, HEXADECIMAL = 16 };

int http_listen(unsigned *port) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener < 0 || bind(listener, (struct sockaddr *)&address, size) != 0 ||
        listen(listener, SOMAXCONN) != 0 || getsockname(listener, (struct sockaddr *)&address, &size) != 0)
        fail("cannot listen on 127.0.0.1: %s", strerror(errno));
    *port = ntohs(address.sin_port);
    return listener;
}

FILE *http_accept(int listener) {
    int connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    if (connection < 0)
        return NULL;
    struct timeval limit = {.tv_sec = STALL_SECONDS};
    setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
    setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
    setsockopt(connection, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return fdopen(connection, "r");
}

// A client that sends its headers and its body apart may wait for this before it sends the body.
static void acknowledge_at_once(FILE *connection) {
    setsockopt(fileno(connection), IPPROTO_TCP, TCP_QUICKACK, &(int){1}, sizeof(int));
}

static bool read_line(FILE *connection, char line[LINE_SIZE]) {
    if (!fgets(line, LINE_SIZE, connection))
        return false;
    line[strcspn(line, "\r\n")] = '\0';
    return true;
}

// The header's value if it has this name, which ends with its colon; otherwise the empty text.
static const char *header_value(const char *line, const char *name) {
    size_t length = strlen(name);
    return strncasecmp(line, name, length) == 0 ? line + length + strspn(line + length, " \t") : "";
}

static bool read_content(FILE *connection, size_t size, HttpRequest *request) {
    size_t kept = strlen(request->excerpt);
    for (; size > 0; size--) {
        int byte = getc_unlocked(connection);
        if (byte == EOF)
            return false;
        if (kept + 1 < sizeof request->excerpt)
            request->excerpt[kept++] = (char)byte;
    }
    return true;
}

static bool read_chunks(FILE *connection, HttpRequest *request) {
    char line[LINE_SIZE];
    while (read_line(connection, line)) {
        size_t size = strtoul(line, NULL, HEXADECIMAL);
        if (size == 0) {
            while (read_line(connection, line)) // the trailers
                if (!*line)
                    return true;
        } else if (!read_content(connection, size, request) || !read_line(connection, line)) {
            break;
        }
    }
    return false;
}

static void send_all(FILE *connection, const void *bytes, size_t size, int flags) {
    send(fileno(connection), bytes, size, flags | MSG_NOSIGNAL);
}

bool http_read_request(FILE *connection, HttpRequest *request) {
    static const char go_on[] = "HTTP/1.1 100 Continue\r\n\r\n";
    char line[LINE_SIZE];
    const char *version = read_line(connection, line) ? strstr(line, " HTTP/1.") : NULL;
    if (!version)
        return false;
    *request = (HttpRequest){.closes = strcmp(version, " HTTP/1.0") == 0};
    snprintf(request->target, sizeof request->target, "%.*s", (int)(version - line), line);

    size_t size = 0;
    bool is_chunked = false;
    do {
        if (!read_line(connection, line))
            return false;
        size += strtoul(header_value(line, "Content-Length:"), NULL, 10);
        is_chunked |= strcasecmp(header_value(line, "Transfer-Encoding:"), "chunked") == 0;
        request->closes |= strcasecmp(header_value(line, "Connection:"), "close") == 0;
        if (strcasecmp(header_value(line, "Expect:"), "100-continue") == 0)
            send_all(connection, go_on, strlen(go_on), 0);
    } while (*line);
    acknowledge_at_once(connection);
    return is_chunked ? read_chunks(connection, request) : read_content(connection, size, request);
}

void http_reply(FILE *connection, const char *status, const char *headers, const void *body, size_t size) {
    AUTO_FREE char *head =
        format_text("HTTP/1.1 %s\r\nContent-Type: application/json\r\nContent-Length: %zu\r\n%s\r\n", status,
                    size, headers);
    send_all(connection, head, strlen(head), size ? MSG_MORE : 0);
    send_all(connection, body, size, 0);
}
