# Reads git's own shell library of this name.
@FIND_CORE@
: "${MERGE_TOOLS_DIR=$git_core/mergetools}"
. "$git_core/@NAME@"
