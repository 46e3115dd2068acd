// A function asks for the next event, and posts its response or an error. Events go out one at a time, so a
// client that asks on several connections at once is answered on one of them after each response.
#include "cli/lambda/runtime_api.h"

#include "cli/lambda/http.h"
#include "runtime/base/clock.h"
#include "runtime/base/files.h"

#include <errno.h>
#include <fnmatch.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#define API_PATH "/2018-06-01/runtime/"

enum { CONNECTION_LIMIT = 64, POLL_MILLISECONDS = 20, TIMEOUT_SECONDS = 120, PAYLOAD_LIMIT = 6 << 20 };

typedef struct Event {
    const char *path, *body;
    size_t size;
} Event;

struct RuntimeApi {
    VECTOR(Event) events;
    int listener;
};

typedef struct Connection {
    FILE *stream; // NULL if the slot is free
    bool wants_event, closes;
} Connection;

typedef struct Session {
    const RuntimeApi *api;
    Invocations *invocations;
    Connection connections[CONNECTION_LIMIT];
    bool awaits_response;
    bool is_over;         // the function has asked for an event after the last
    double last_progress; // when it started, or the last event or response went by
} Session;

RuntimeApi *runtime_api_open(const Words *event_paths) {
    RuntimeApi *api = allocate_zeroed(sizeof *api);
    for (size_t i = 0; i < event_paths->count; i++) {
        Event event = {.path = event_paths->items[i]};
        event.body = file_read_all(event.path, &event.size);
        if (!event.body)
            fail("cannot read the event %s: %s", event.path, strerror(errno));
        if (event.size > PAYLOAD_LIMIT)
            fail("the event %s is larger than the 6 MB that Lambda allows", event.path);
        VECTOR_PUSH(api->events, event);
    }
    unsigned port = 0;
    api->listener = http_listen(&port);
    AUTO_FREE char *address = format_text("127.0.0.1:%u", port);
    setenv("AWS_LAMBDA_RUNTIME_API", address, true);
    setenv("AWS_LAMBDA_FUNCTION_NAME", "function", false);
    setenv("AWS_LAMBDA_FUNCTION_VERSION", "$LATEST", false);
    setenv("AWS_LAMBDA_FUNCTION_MEMORY_SIZE", "128", false);
    return api;
}

static const Event *current_event(const Session *session) {
    return &session->api->events.items[session->invocations->count % session->api->events.count];
}

static bool has_more_events(const Session *session) {
    const Invocations *invocations = session->invocations;
    if (invocations->count == 0 || invocations->budget_seconds == 0)
        return invocations->count < invocations->limit;
    return invocations->count < invocations->limit &&
           clock_seconds() < invocations->first_response + invocations->budget_seconds;
}

static void hang_up(Connection *connection) {
    if (connection->stream)
        fclose(connection->stream);
    *connection = (Connection){0};
}

static void reply(Connection *connection, const char *status, const char *headers, const char *body,
                  size_t size) {
    http_reply(connection->stream, status, headers, body, size);
    if (connection->closes)
        hang_up(connection);
}

static void send_event(Session *session, Connection *connection) {
    AUTO_FREE char *headers = format_text(
        "Lambda-Runtime-Aws-Request-Id: 00000000-0000-4000-8000-%012zu\r\n"
        "Lambda-Runtime-Deadline-Ms: %lld000\r\n"
        "Lambda-Runtime-Invoked-Function-Arn: arn:aws:lambda:us-east-1:000000000000:function:function\r\n"
        "Lambda-Runtime-Trace-Id: Root=1-00000000-000000000000000000000000;Sampled=0\r\n",
        session->invocations->count + 1, (long long)time(NULL) + TIMEOUT_SECONDS);
    session->awaits_response = true;
    session->last_progress = clock_seconds();
    connection->wants_event = false;
    reply(connection, "200 OK", headers, current_event(session)->body, current_event(session)->size);
}

static void count_response(Session *session) {
    Invocations *invocations = session->invocations;
    double now = clock_seconds();
    if (invocations->count == 0)
        invocations->first_response = now;
    if (invocations->seconds)
        invocations->seconds[invocations->count] = now - session->last_progress;
    invocations->count++;
    session->last_progress = now;
    session->awaits_response = false;
}

static void serve_request(Session *session, Connection *connection) {
    static const char accepted[] = "{\"status\":\"OK\"}";
    HttpRequest request;
    if (!http_read_request(connection->stream, &request)) {
        hang_up(connection);
        return;
    }
    connection->closes = request.closes;
    char **problem = &session->invocations->problem;
    if (strcmp(request.target, "GET " API_PATH "invocation/next") == 0) {
        connection->wants_event = true;
    } else if (session->awaits_response &&
               fnmatch("POST " API_PATH "invocation/*/response", request.target, 0) == 0) {
        count_response(session);
        reply(connection, "202 Accepted", "", accepted, strlen(accepted));
    } else if (fnmatch("POST " API_PATH "invocation/*/error", request.target, 0) == 0) {
        *problem = format_text("failed on %s: %s", current_event(session)->path, request.excerpt);
    } else if (strcmp(request.target, "POST " API_PATH "init/error") == 0) {
        *problem = format_text("failed to start: %s", request.excerpt);
    } else {
        *problem = format_text("made a request that the Runtime API does not expect: %s", request.target);
    }
}

// Returns whether anything arrived.
static bool serve_arrivals(Session *session) {
    struct pollfd watched[CONNECTION_LIMIT + 1];
    Connection *free_slot = NULL;
    for (size_t i = 0; i < CONNECTION_LIMIT; i++) {
        Connection *connection = &session->connections[i];
        watched[i] = (struct pollfd){connection->stream ? fileno(connection->stream) : -1, POLLIN, 0};
        free_slot = connection->stream ? free_slot : connection;
    }
    watched[CONNECTION_LIMIT] = (struct pollfd){free_slot ? session->api->listener : -1, POLLIN, 0};
    if (poll(watched, COUNT_OF(watched), POLL_MILLISECONDS) <= 0)
        return false;
    for (size_t i = 0; i < CONNECTION_LIMIT && !session->invocations->problem; i++)
        if (watched[i].revents)
            serve_request(session, &session->connections[i]);
    if (watched[CONNECTION_LIMIT].revents)
        free_slot->stream = http_accept(session->api->listener);
    return true;
}

static void offer_event(Session *session) {
    for (size_t i = 0; i < CONNECTION_LIMIT && !session->awaits_response; i++) {
        if (!session->connections[i].wants_event)
            continue;
        if (has_more_events(session))
            send_event(session, &session->connections[i]);
        else
            session->is_over = true;
    }
}

static bool has_ended(pid_t function) {
    siginfo_t ending = {0};
    return waitid(P_PID, (id_t)function, &ending, WEXITED | WNOHANG | WNOWAIT) == 0 && ending.si_pid;
}

void runtime_api_serve(RuntimeApi *api, pid_t function, Invocations *invocations) {
    Session session = {.api = api, .invocations = invocations, .last_progress = clock_seconds()};
    while (!session.is_over && !invocations->problem) {
        if (!serve_arrivals(&session) && has_ended(function))
            break;
        if (clock_seconds() > session.last_progress + TIMEOUT_SECONDS && !invocations->problem)
            invocations->problem =
                format_text("has not %s in %d seconds",
                            session.awaits_response ? "responded" : "asked for an event", TIMEOUT_SECONDS);
        offer_event(&session);
    }
    if (!invocations->problem && (session.awaits_response || has_more_events(&session)))
        invocations->problem = format_text("ended without responding to %s", current_event(&session)->path);

    kill(function, invocations->problem ? SIGKILL : invocations->end_signal);
    CHECK(wait4(function, NULL, 0, &invocations->usage) == function);
    for (size_t i = 0; i < CONNECTION_LIMIT; i++)
        hang_up(&session.connections[i]);
}
