home.title: Home
