"""plugcoref inside other toolkits."""
