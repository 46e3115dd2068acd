// As much of an HTTP/1.1 server as a Runtime API client on the loopback interface needs.
#pragma once

#include "runtime/base/types.h"

#include <stdio.h>

enum { HTTP_TARGET_SIZE = 512, HTTP_EXCERPT_SIZE = 1024 };

typedef struct HttpRequest {
    char target[HTTP_TARGET_SIZE];   // the method, a space and the path
    char excerpt[HTTP_EXCERPT_SIZE]; // the start of the body
    bool closes;                     // the client reads the reply up to the end of the connection
} HttpRequest;

// Returns a socket that listens on a free port of 127.0.0.1.
int http_listen(unsigned *port);
// NULL if the client has gone already.
FILE *http_accept(int listener);
// Returns false if the connection has ended or stalled, or does not speak HTTP.
bool http_read_request(FILE *connection, HttpRequest *request);
// `headers` are whole lines. A client that has gone is no error: the next read finds that out.
void http_reply(FILE *connection, const char *status, const char *headers, const void *body, size_t size);
