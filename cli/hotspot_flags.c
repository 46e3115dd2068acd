// Start scripts and build files are full of flags for HotSpot's collectors, caches and diagnostics. Those
// that cannot change what a program does are accepted, so that the scripts work unchanged. Any other is
// refused.
#include "cli/hotspot_flags.h"

#include "runtime/base/errors.h"

#include <fnmatch.h>
#include <string.h>

// Patterns, each ended by a space.
static const char harmless_flags[] =
    // The choice of a collector, and its tuning.
    "Use*GC G1* Z[A-Z]* Shenandoah* *GCThreads GC* MaxGCPauseMillis UseGCOverheadLimit NewRatio NewSize "
    "MaxNewSize *SurvivorRatio *TenuringThreshold AlwaysTenure NeverTenure PretenureSizeThreshold "
    "M??HeapFreeRatio InitiatingHeapOccupancyPercent ParallelRefProc* *AdaptiveSize* "
    "ExplicitGCInvokesConcurrent *StringDeduplication* *TLAB* *PLAB* MarkStack* MarkSweep* "
    "ShrinkHeapInSteps AggressiveHeap *ActAsServerClassMachine UseCondCardMark "
    "ClassUnloadingWithConcurrentMark "
    // Memory.
    "AlwaysPreTouch* *NUMA* *LargePage* UseCompressed* UseCompactObjectHeaders CompressedClassSpaceSize "
    "*Metaspace* *CodeCache* *CodeHeapSize StringTableSize InitialRAMPercentage MinRAMPercentage "
    "MinHeapSize SoftMaxHeapSize TrimNativeHeapInterval ObjectAlignmentInBytes HeapBaseMinAddress "
    "*Contended* Stack*Pages VMThreadStackSize CompilerThreadStackSize CompactStrings LockingMode "
    // Class data sharing and the AOT cache, whose place images take.
    "Shared* ArchiveClassesAtExit AutoCreateSharedArchive AOT* VerifySharedSpaces "
    // Compilers.
    "Tier[02]* Tier*FreqLog TieredCompilation C1* CICompilerCountPerCPU CompileThreshold* CompileCommand* "
    "CompilationMode "
    "UseDynamicNumberOfCompilerThreads Optimize* Eliminate* DoEscapeAnalysis *SuperWord* MaxVectorSize "
    "AlignVector "
    "*Loop* *Prefetch* Use*Inlin* IncrementalInline *TypeProfile* Max*NodeLimit NodeLimitFudgeFactor "
    "MaxTrivialSize "
    "PerBytecode* DontCompileHugeMethods OnStackReplacePercentage UseOnStackReplacement Use*Intrinsics "
    "Use*Instruction* UseAVX UseSSE UseAES UseSHA UseFMA UseCLMUL OmitStackTraceInFastThrow "
    "PreserveFramePointer DebugNonSafepoints *JVMCI* "
    // Diagnostics and serviceability.
    "Unlock*VMOptions UsePerfData Perf* HeapDump* ErrorFile* CreateCoredumpOnCrash NativeMemoryTracking "
    "*AttachMechanism StartAttachListener EnableDynamicAgentLoading ShowCodeDetailsInExceptionMessages "
    "ShowMessageBoxOnError ExtensiveErrorReports CheckJNICalls PrintCommandLineFlags PrintVMOptions "
    "PrintWarnings PrintGC* PrintConcurrentLocks DisplayVMOutputToStd* *Safepoint* *ThreadPriorit* "
    "JavaPriority* MaxFDLimit ";

bool hotspot_flag_is_harmless(const char *setting) {
    setting += *setting == '+' || *setting == '-';
    AUTO_FREE char *name = format_text("%.*s", (int)strcspn(setting, "="), setting);
    AUTO_FREE char *patterns = format_text("%s", harmless_flags);
    for (char *rest = patterns; *rest;)
        if (fnmatch(strsep(&rest, " "), name, 0) == 0)
            return true;
    return false;
}
