home.title: 工作台
