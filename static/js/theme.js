// Not a module: it must run before the first paint, or a light page would flash dark.
document.documentElement.dataset.theme = localStorage.getItem("skysift.theme") ?? "dark";
