// Start scripts and build files are full of flags for HotSpot's collectors, caches and diagnostics. Those
// that cannot change what a program does are accepted, so that the scripts work unchanged. Any other is
// refused.
#include "cli/hotspot_flags.h"

#include "runtime/base/errors.h"

#include <fnmatch.h>
#include <string.h>

// Patterns, each ended by a NUL.
static const char harmless_flags[] =
    // The choice of a collector, and its tuning.
    "UseSerialGC\0UseParallelGC\0UseG1GC\0UseZGC\0UseShenandoahGC\0UseEpsilonGC\0G1*"
    "\0ZGenerational\0ZUncommit*\0"
    "ZCollectionInterval\0Shenandoah*\0*"
    "GCThreads\0UseDynamicNumberOfGCThreads\0MaxGCPauseMillis\0GCTimeRatio\0"
    "GCTimeLimit\0GCHeapFreeLimit\0UseGCOverheadLimit\0NewRatio\0NewSize\0MaxNewSize\0*SurvivorRatio\0"
    "*TenuringThreshold\0M??HeapFreeRatio\0InitiatingHeapOccupancyPercent\0ParallelRefProcEnabled\0"
    "UseAdaptiveSizePolicy\0AdaptiveSizePolicyWeight\0ExplicitGCInvokesConcurrent\0DisableExplicitGC\0"
    "SoftRefLRUPolicyMSPerMB\0UseStringDeduplication\0UseTLAB\0TLABSize\0ResizeTLAB\0ClassUnloadingWith*\0"
    // Memory.
    "AlwaysPreTouch\0UseNUMA\0UseLargePages\0UseTransparentHugePages\0LargePageSizeInBytes\0UseCompressedOops"
    "\0"
    "UseCompressedClassPointers\0UseCompactObjectHeaders\0CompressedClassSpaceSize\0*MetaspaceSize\0"
    "M??MetaspaceFreeRatio\0*CodeCacheSize\0UseCodeCacheFlushing\0SegmentedCodeCache\0StringTableSize\0"
    "InitialRAMPercentage\0MinRAMPercentage\0MinHeapSize\0SoftMaxHeapSize\0UseContainerSupport\0"
    "TrimNativeHeapInterval\0"
    // Class data sharing and the AOT cache, whose place images take.
    "SharedArchiveFile\0ArchiveClassesAtExit\0AutoCreateSharedArchive\0AOT*\0"
    // Compilers.
    "TieredCompilation\0CompileThreshold\0CompileCommand\0CompileCommandFile\0CICompilerCount\0"
    "UseDynamicNumberOfCompilerThreads\0OptimizeStringConcat\0DoEscapeAnalysis\0UseSuperWord\0UseAVX\0UseSSE"
    "\0"
    "MaxInlineLevel\0InlineSmallCode\0TypeProfileWidth\0UseCountedLoopSafepoints\0DontCompileHugeMethods\0"
    "OmitStackTraceInFastThrow\0PreserveFramePointer\0DebugNonSafepoints\0UseJVMCICompiler\0EnableJVMCI\0"
    // Diagnostics and serviceability.
    "Unlock*"
    "VMOptions\0UsePerfData\0PerfDisableSharedMem\0HeapDumpOnOutOfMemoryError\0HeapDumpPath\0ErrorFile\0"
    "CreateCoredumpOnCrash\0NativeMemoryTracking\0DisableAttachMechanism\0EnableDynamicAgentLoading\0"
    "ShowCodeDetailsInExceptionMessages\0PrintCommandLineFlags\0PrintWarnings\0DisplayVMOutputToStd*\0"
    "PrintGC*\0UseThreadPriorities\0ThreadPriorityPolicy\0";

bool hotspot_flag_is_harmless(const char *setting) {
    setting += *setting == '+' || *setting == '-';
    AUTO_FREE char *name = format_text("%.*s", (int)strcspn(setting, "="), setting);
    for (const char *pattern = harmless_flags; *pattern; pattern += strlen(pattern) + 1)
        if (fnmatch(pattern, name, 0) == 0)
            return true;
    return false;
}
