// The text of --help. The man page and the shell's completion are made from it, and docs/command-line.md is
// the full reference.
#include "cli/help.h"

static const char overview[] =
    "aotc runs Java programs, and makes images from which they start at once.\n"
    "\n"
    "Commands:\n"
    "  run      run a program as java would, or from its image\n"
    "  build    run a program once, then make its image\n"
    "  bench    time an image's start and warm-up, beside java\n"
    "  inspect  check an image, and say what is in it\n"
    "  bundle   make a folder or a zip that runs without a JDK\n"
    "\n"
    "aotc COMMAND --help lists a command's options, and aotc --version prints the version.\n"
    "\n"
    "Example:\n"
    "  aotc build -o app.aot -jar app.jar typical-input.txt\n"
    "  aotc run --image app.aot real-input.txt\n";

static const char run_help[] =
    "Usage: aotc run [OPTIONS] PROGRAM [ARGS]\n"
    "       aotc run [OPTIONS] --image IMAGE [ARGS]\n"
    "\n"
    "Runs a program as java would. PROGRAM is one of:\n"
    "  -jar FILE                  a JAR whose manifest has a Main-Class\n"
    "  CLASS                      a main class on the class path\n"
    "  -m MODULE[/CLASS]          a module on the module path\n"
    "  FILE.java                  a source file\n"
    "\n"
    "Options:\n"
    "  --image IMAGE              start from the image, which knows its program and options\n"
    "  --require-image            fail if the image is out of date, rather than run without it\n"
    "  --record PROFILE           save what the run used, for build --profile\n"
    "  --startup-report           print where the time of the start went\n"
    "  --backend=NAME             the JIT's back end: x86-64, or mir\n"
    "  --dump=FORM:TEXT           print the ssa, machine or mir form of methods whose names contain TEXT\n"
    "  -Xshare:off                do not start from the JDK's base image\n"
    "  -version                   print the version of Java; -showversion does so and goes on\n"
    "\n"
    "The options of java, which win over those that an image remembers:\n"
    "  -cp, --class-path PATH     folders, JARs and folder/* wildcards, separated by colons\n"
    "  -p, --module-path PATH     also --add-modules, --add-opens, --add-exports, --add-reads,\n"
    "                             --patch-module, --limit-modules and --enable-native-access\n"
    "  -DNAME=VALUE               set a system property\n"
    "  -ea, -da, -esa, -dsa       enable or disable assertions; -ea:CLASS, -ea:PACKAGE...\n"
    "  -XmxSIZE, -XmsSIZE         the largest and the initial size of the heap, such as -Xmx512m\n"
    "  -XssSIZE                   the size of a thread's stack\n"
    "  -Xint                      use only the interpreter\n"
    "  --enable-preview           allow preview features\n"
    "  -XX:+FLAG, -XX:FLAG=VALUE  aotc run -XX:+PrintFlagsFinal -version lists the flags\n"
    "  @FILE                      read more words from a file\n"
    "\n"
    "Example:\n"
    "  aotc run -Xmx512m -jar app.jar input.txt\n";

static const char build_help[] =
    "Usage: aotc build -o IMAGE [OPTIONS] PROGRAM [ARGS]\n"
    "\n"
    "Runs the program once with ARGS, then makes its image. The image remembers OPTIONS and PROGRAM,\n"
    "but not ARGS. PROGRAM is -jar FILE, a main class or -m MODULE[/CLASS].\n"
    "\n"
    "Options, besides those of java (see aotc run --help):\n"
    "  -o, --output IMAGE         the image to write\n"
    "  --profile PROFILE          use a recorded run, or an older image, instead of training; repeatable\n"
    "  --lambda-event FILE        train an AWS Lambda function by sending it this event; repeatable\n"
    "  --compress                 make a small image for shipping, which the first run unpacks\n"
    "\n"
    "Example:\n"
    "  aotc build -o app.aot -jar app.jar typical-input.txt\n";

static const char bench_help[] =
    "Usage: aotc bench [OPTIONS] --image IMAGE [ARGS]\n"
    "\n"
    "Times whole processes, with and without the image and on java, and then repeated calls of main.\n"
    "\n"
    "Options, besides those of java (see aotc run --help):\n"
    "  --image IMAGE              what to measure; the words that follow are the program's\n"
    "  --runs COUNT               processes to start for each contestant (10)\n"
    "  --budget SECONDS           how long each contestant may go on calling main (2)\n"
    "  --method CLASS::NAME       call this static method, which takes nothing or ARGS, instead of main\n"
    "  --stdin FILE               the program's standard input\n"
    "  --lambda-event FILE        time an AWS Lambda function's responses to this event; repeatable\n"
    "  --json                     print JSON instead of tables\n"
    "  --html FILE                also write a page with the warm-up curves\n"
    "\n"
    "Example:\n"
    "  aotc bench --html app.html --image app.aot input.txt\n";

static const char inspect_help[] =
    "Usage: aotc inspect [--json] IMAGE\n"
    "\n"
    "Checks every byte of the image, and says what it launches, what it holds and whether it is valid.\n"
    "\n"
    "Options:\n"
    "  --json                     print JSON instead of text\n"
    "\n"
    "Example:\n"
    "  aotc inspect app.aot\n";

static const char bundle_help[] =
    "Usage: aotc bundle -o FOLDER [OPTIONS] --image IMAGE\n"
    "\n"
    "Makes a folder with aotc, the image, the program's JARs and the modules of the JDK that they need.\n"
    "FOLDER/bootstrap runs the program on any Linux x86-64 machine with glibc.\n"
    "\n"
    "Options, besides those of java (see aotc run --help):\n"
    "  -o, --output FOLDER        the folder to write; a name that ends in .zip makes an archive\n"
    "  --add-modules NAME,...     more modules of the JDK to include, such as jdk.localedata\n"
    "  --image IMAGE              the image of the program\n"
    "\n"
    "Example:\n"
    "  aotc bundle -o function.zip --image app.aot\n";

void help_print_overview(FILE *output) {
    fputs(overview, output);
}

void help_print_command(FILE *output, Command command) {
    switch (command) {
    case COMMAND_RUN: fputs(run_help, output); break;
    case COMMAND_BUILD: fputs(build_help, output); break;
    case COMMAND_BENCH: fputs(bench_help, output); break;
    case COMMAND_INSPECT: fputs(inspect_help, output); break;
    case COMMAND_BUNDLE: fputs(bundle_help, output); break;
    }
}
