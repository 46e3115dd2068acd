import java.io.*;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.*;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.DecimalFormat;
import java.text.MessageFormat;
import java.text.SimpleDateFormat;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Function;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The training run of the base image. It touches the parts of the JDK that most programs use, so
 * that their classes are linked and their code is compiled before any program starts. Its results
 * do not matter.
 */
public class BaseTraining {
    @Retention(RetentionPolicy.RUNTIME)
    @interface Marked {
        String[] value() default {};

        int weight() default 1;
    }

    enum Colour { RED, GREEN }

    record Item(String name, int count, double price, Colour colour) {}

    /** Is loaded a second time, from a JAR. */
    public static class Plugin {
        @Marked("field")
        public List<String> names = new ArrayList<>();
        public int size;
        public static boolean enabled;

        @Marked(weight = 2)
        public String describe(String prefix, int number) {
            try {
                return prefix + number;
            } catch (RuntimeException e) {
                return null;
            }
        }
    }

    static final List<Item> ITEMS = List.of(new Item("nut", 3, 0.25, Colour.RED),
        new Item("bolt", 12, 1.5, Colour.GREEN), new Item("gear", 7, 12.75, Colour.RED));
    static final PrintStream OUT = new PrintStream(OutputStream.nullOutputStream(), true);

    public static void main(String[] arguments) throws Throwable {
        System.out.print("");
        System.out.write(new byte[0]);
        text();
        numbers();
        collections();
        streams();
        language();
        reflection();
        time();
        threads();
        Path folder = Files.createTempDirectory("aotc");
        files(folder);
        jars(folder);
        try (Stream<Path> paths = Files.walk(folder)) {
            for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(path);
            }
        }
        Runtime.getRuntime().addShutdownHook(new Thread(OUT::flush));
        System.exit(0);
    }

    static void use(Object... values) {
        for (Object value : values) {
            OUT.println(value);
        }
    }

    static void text() {
        for (String text : List.of(" Plain words, 12 ", " Gr\u00fc\u00dfe \u20ac words, 12 ")) {
            use(text.trim(), text.strip(), text.toUpperCase(), text.toLowerCase(Locale.ROOT), text.repeat(2),
                text.replace("words", "x"), text.replace('o', 'a'), text.split(",")[0], text.split("\\s+")[1],
                text.indexOf("wo"), text.lastIndexOf(' '), text.endsWith("2"), text.contains("d"), text.isBlank(),
                text.compareTo("a"), text.equalsIgnoreCase(text.toUpperCase()), text.compareToIgnoreCase("b"),
                text.hashCode(), text.chars().filter(Character::isLetterOrDigit).count(), text.lines().count(),
                new String(text.toCharArray()), String.join("-", text, text), text.codePointAt(3),
                new String(text.getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8),
                new String(text.getBytes(StandardCharsets.ISO_8859_1), StandardCharsets.US_ASCII),
                new StringBuilder(text).append(1).append(2L).append('c').append(1.5).append(text, 1, 3)
                    .insert(0, "x").deleteCharAt(1).reverse().substring(1),
                new StringBuffer().append(text).append(1).append('c'),
                text.replaceAll("(\\w+?)([a-e]|[^x-z]{2,3})\\b", "$2$1"), text.matches("(?i)^\\s*p.*\\d$"));
            var matcher = Pattern.compile("(?<word>\\p{L}+)(?:,\\s(\\d+))?").matcher(text);
            while (matcher.find()) {
                use(matcher.group("word"), matcher.group(2), matcher.start());
            }
            use(new Scanner(text).next(), new StringTokenizer(text).nextToken());
        }
        OUT.printf("%s %-8s %5d %,d %04x %.2f %8.3e %b %c%n", "a", "b", 1, 1000L, 255, 1.5, 2.5, true, 'c');
        use(MessageFormat.format("{0} of {1}", "one", 2), new DecimalFormat("#,##0.00").format(1234.5),
            Base64.getDecoder().decode(Base64.getEncoder().encodeToString(new byte[4])),
            HexFormat.of().formatHex(new byte[2]), URI.create("http://example.com/a/b?c=d").resolve("../e"));
    }

    static void numbers() {
        BigDecimal amount = new BigDecimal("12.345").add(BigDecimal.valueOf(1.5)).multiply(BigDecimal.TEN);
        use(Integer.parseInt("-12"), Long.parseLong("12345678901"), Double.parseDouble("1.25e3"), 1.5f, 1e-7,
            Float.parseFloat("2.5"), Boolean.parseBoolean("true"), Long.toHexString(255), Integer.toString(5, 2),
            Math.pow(1.5, 2.5) + Math.log(2) + Math.exp(1) + Math.sin(1) + Math.floor(1.5) + Math.round(2.5),
            amount.divide(BigDecimal.valueOf(7), 2, RoundingMode.HALF_UP).stripTrailingZeros().toPlainString(),
            amount.setScale(1, RoundingMode.HALF_EVEN).subtract(BigDecimal.ONE), amount.doubleValue(),
            new BigInteger("123456789012345678901").pow(3).mod(BigInteger.valueOf(97)).shiftLeft(70),
            new Random().nextInt(10), Math.random(), ThreadLocalRandom.current().nextLong(), new UUID(1, 2),
            ByteBuffer.allocate(16).putInt(1).putLong(2).flip().getInt());
    }

    static void collections() {
        List<Map<String, Integer>> maps = List.of(new HashMap<>(), new LinkedHashMap<>(), new TreeMap<>(),
            new ConcurrentHashMap<>(), new IdentityHashMap<>(), new WeakHashMap<>(), new Hashtable<>(),
            Collections.synchronizedMap(new HashMap<>()));
        for (Map<String, Integer> map : maps) {
            for (int i = 0; i < 30; i++) {
                map.put(("key" + i).intern(), i);
            }
            map.merge("key1", 1, Integer::sum);
            map.computeIfAbsent("other", String::length);
            map.putIfAbsent("last", map.getOrDefault("none", 0));
            map.putAll(Map.of("a", 1, "b", 2));
            map.remove("key2");
            map.forEach(BaseTraining::use);
            use(map, map.keySet(), new ArrayList<>(map.values()), map.containsKey("a"), map.hashCode(),
                Collections.unmodifiableMap(map).entrySet().iterator().next(), Map.copyOf(map).equals(map));
            map.clear();
        }
        List<Collection<String>> collections = List.of(new ArrayList<>(), new LinkedList<>(), new HashSet<>(),
            new LinkedHashSet<>(), new TreeSet<>(), new ArrayDeque<>(), new PriorityQueue<>(), new Stack<>(),
            new CopyOnWriteArrayList<>(), new ConcurrentLinkedQueue<>(), ConcurrentHashMap.newKeySet());
        for (Collection<String> collection : collections) {
            for (int i = 0; i < 40; i++) {
                collection.add("item" + i * 7 % 40);
            }
            collection.addAll(Arrays.asList("a", "b"));
            collection.remove("a");
            collection.removeIf(item -> item.endsWith("3"));
            collection.forEach(BaseTraining::use);
            List<String> list = new ArrayList<>(collection);
            Collections.sort(list);
            list.sort(Comparator.comparing(String::length).thenComparing(Comparator.reverseOrder()));
            Collections.reverse(list);
            use(collection, collection.contains("b"), collection.toArray(new String[0]), list.subList(1, 3).get(0),
                List.copyOf(collection).equals(list), Set.copyOf(collection), Collections.unmodifiableList(list),
                collection.stream().count(), list.hashCode(), list.remove(0), list.listIterator().next());
            collection.clear();
        }
        int[] numbers = new Random(1).ints(100).toArray();
        Arrays.sort(numbers);
        BitSet bits = new BitSet();
        bits.set(70);
        use(Arrays.toString(numbers), Arrays.binarySearch(numbers, 5), bits, EnumSet.allOf(Colour.class),
            new EnumMap<>(Map.of(Colour.RED, 1)), Colour.valueOf("RED"), Objects.hash(1, "a"),
            Collections.singletonList(1), Collections.singleton(1), Collections.emptyMap());
    }

    static void streams() {
        ITEMS.stream().sorted(Comparator.comparing(Item::name)).limit(2).forEach(BaseTraining::use);
        use(ITEMS.stream().filter(item -> item.count() > 3).map(Item::name).sorted().toList(),
            ITEMS.stream().map(Item::name).distinct().skip(1).limit(2).collect(Collectors.joining(", ")),
            ITEMS.stream().collect(Collectors.groupingBy(Item::colour, TreeMap::new, Collectors.counting())),
            ITEMS.stream().collect(Collectors.groupingBy(Item::colour)),
            ITEMS.stream().collect(Collectors.toMap(Item::name, Function.identity())),
            ITEMS.stream().flatMap(item -> Stream.of(item.name(), "x")).collect(Collectors.toSet()),
            ITEMS.stream().sorted(Comparator.comparingInt(Item::count).reversed()).collect(Collectors.toList()),
            ITEMS.stream().mapToDouble(Item::price).average(), ITEMS.stream().mapToInt(Item::count).sum(),
            ITEMS.stream().mapToLong(Item::count).summaryStatistics(), ITEMS.stream().anyMatch(Objects::isNull),
            ITEMS.stream().max(Comparator.comparingDouble(Item::price)).map(Item::name).orElse(""),
            ITEMS.stream().findFirst(), IntStream.range(0, 5).mapToObj(Integer::toString).toArray(String[]::new),
            IntStream.rangeClosed(1, 3).boxed().reduce(0, Integer::sum));
    }

    static void language() {
        for (Object value : List.of(ITEMS.get(0), "text", 1, Colour.RED)) {
            use(switch (value) {
                case Item(String name, int count, double price, Colour colour) -> name + count + price + colour;
                case String text when text.isEmpty() -> "empty";
                case Colour.RED -> "red " + 'c' + 1L + value;
                default -> "other: " + value + value.equals(ITEMS.get(1));
            }, value.hashCode(), value.equals(ITEMS.get(1)), value);
        }
        try {
            use(Integer.parseInt("x"));
        } catch (NumberFormatException e) {
            new IllegalStateException("outer", e).printStackTrace(new PrintWriter(new StringWriter()));
        }
        use(System.getenv("HOME"), System.getProperty("user.dir"), Runtime.getRuntime().availableProcessors(),
            Runtime.version(), StackWalker.getInstance().walk(Stream::findFirst));
    }

    static void reflection() throws Throwable {
        Object plugin = Class.forName(Plugin.class.getName()).getDeclaredConstructor().newInstance();
        for (Field field : Plugin.class.getDeclaredFields()) {
            field.setAccessible(true);
            field.set(plugin, field.get(plugin));
            use(field.getGenericType(), Arrays.toString(field.getAnnotations()));
        }
        Method method = Plugin.class.getMethod("describe", String.class, int.class);
        Runnable proxy = (Runnable) Proxy.newProxyInstance(Plugin.class.getClassLoader(),
            new Class<?>[] {Runnable.class}, (self, called, arguments) -> null);
        proxy.run();
        reflectiveShapes();
        use(Object.class.getPackage());
        use(method.invoke(plugin, "a", 1), method.getAnnotation(Marked.class).weight(), method,
            Plugin.class.getMethods(), Plugin.class.getSimpleName(), Plugin.class.getPackage(),
            Item.class.getRecordComponents(), ArrayList.class.getGenericSuperclass(),
            MethodHandles.lookup().findVirtual(String.class, "length", MethodType.methodType(int.class))
                .bindTo("text").invoke(),
            ServiceLoader.load(Runnable.class).findFirst());
    }

    /**
     * The JDK spins classes for each shape of member that reflection meets, and shares them. The members
     * here are its own, because the image keeps nothing about this program's classes.
     */
    static void reflectiveShapes() throws ReflectiveOperationException {
        for (Object target : List.of(new AtomicLong(), new AtomicInteger(), new AtomicBoolean(),
                 new AtomicReference<>(), new DoubleAdder(), new HashMap<>())) {
            callAll(target, target.getClass().getDeclaredMethods(), "get|set|add|sum|put|clear|replace");
        }
        callAll(null, List.class.getDeclaredMethods(), "of");
        callAll(null, Objects.class.getDeclaredMethods(), "checkIndex|equals");
        callAll(null, Collections.class.getDeclaredMethods(), "reverse|swap|copy");
        for (Class<?> type : List.of(ArrayList.class, AbstractMap.SimpleEntry.class, Locale.class)) {
            callAll(null, type.getConstructors(), ".*");
        }
        var tokenizer = new StreamTokenizer(new StringReader(""));
        for (Field field : StreamTokenizer.class.getFields()) {
            Object value = field.get(tokenizer);
            if (!Modifier.isFinal(field.getModifiers())) {
                field.set(tokenizer, value);
            }
        }
        use(Boolean.class.getField("TRUE").get(null));
    }

    static void callAll(Object target, Executable[] members, String names) throws ReflectiveOperationException {
        for (Executable member : members) {
            if (!member.getName().matches(names) || !Modifier.isPublic(member.getModifiers())
                || member.getParameterCount() > 5) {
                continue;
            }
            Object[] zeros = Stream.of(member.getParameterTypes())
                .map(type -> Array.get(Array.newInstance(type, 1), 0)).toArray();
            try {
                use(member instanceof Method method ? method.invoke(target, zeros)
                                                    : ((Constructor<?>) member).newInstance(zeros));
            } catch (InvocationTargetException e) {
                use(e.getCause());
            }
        }
    }

    static void time() {
        use(Instant.now(), LocalDate.parse("2024-02-29").plusDays(1), Duration.ofSeconds(90),
            Instant.EPOCH.atZone(ZoneId.of("Europe/Paris")).format(DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm")),
            ZoneId.systemDefault(), new SimpleDateFormat("yyyy-MM-dd").format(new Date()));
    }

    static void threads() throws Exception {
        ExecutorService executor = Executors.newFixedThreadPool(2);
        AtomicLong total = new AtomicLong();
        CountDownLatch done = new CountDownLatch(1);
        Thread thread = new Thread(done::countDown);
        thread.start();
        done.await();
        thread.join();
        var lock = new ReentrantReadWriteLock();
        lock.readLock().lock();
        lock.readLock().unlock();
        use(executor.submit(total::incrementAndGet).get(), ThreadLocal.withInitial(() -> 1).get(),
            CompletableFuture.supplyAsync(() -> 1, executor).thenApply(number -> number + 1).join(),
            new AtomicReference<>("a").compareAndSet("a", "b"), new AtomicBoolean().getAndSet(true));
        executor.shutdown();
        executor.awaitTermination(1, TimeUnit.MINUTES);
    }

    static void files(Path folder) throws IOException {
        Path path = Files.createDirectories(folder.resolve("a/b")).resolve("notes.properties");
        File file = path.toFile();
        Files.writeString(path, "key = value\n");
        try (var writer = new PrintWriter(new BufferedWriter(new FileWriter(file, true)))) {
            writer.println("other = \u20ac");
        }
        try (var writer = Files.newBufferedWriter(folder.resolve("copy"))) {
            writer.write(Files.readString(path));
        }
        try (var reader = new BufferedReader(new FileReader(file)); var input = new FileInputStream(file);
             var output = new FileOutputStream(folder.resolve("bytes").toFile()); var lines = Files.lines(path)) {
            new Properties().load(input);
            output.write(reader.readLine().getBytes());
            use(lines.count());
        }
        use(Files.readAllLines(path), Files.size(path), Files.exists(path), Files.isDirectory(path),
            path.toRealPath().toUri(), folder.relativize(path).normalize().getFileName(), file.length(),
            file.getCanonicalFile().getParentFile().listFiles(), file.isFile(), file.toURI().toURL(),
            new BufferedReader(new InputStreamReader(new ByteArrayInputStream(new byte[3]))).readLine());
    }

    static void jars(Path folder) throws Exception {
        String name = Plugin.class.getName() + ".class";
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes().put(Attributes.Name.CLASS_PATH, "absent.jar");
        var bytes = new ByteArrayOutputStream();
        try (var jar = new JarOutputStream(bytes, manifest);
             InputStream input = BaseTraining.class.getResourceAsStream(name)) {
            jar.putNextEntry(new JarEntry(name));
            input.transferTo(jar);
        }
        Path path = Files.write(folder.resolve("plugin.jar"), bytes.toByteArray());
        try (var jar = new JarFile(path.toString());
             var loader = new URLClassLoader(new URL[] {path.toUri().toURL()}, null);
             InputStream input = loader.getResourceAsStream(name)) {
            use(jar.getManifest().getMainAttributes().getValue("Main-Class"), input.readAllBytes(),
                loader.loadClass(Plugin.class.getName()).getConstructor().newInstance(),
                Collections.list(loader.getResources("absent")), Object.class.getResource("Object.class"));
        }
    }
}
