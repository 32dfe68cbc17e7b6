git_core=@CORE@
# In a container, git may keep its programs somewhere else.
[ -e "$git_core/git-remote-http" ] || git_core=$(unset GIT_EXEC_PATH && git --exec-path)
